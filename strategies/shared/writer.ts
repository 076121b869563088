import type { Hints } from "../../harness/contracts/hints.ts";
import type { Prompt } from "../../harness/contracts/provider.ts";
import type { HintedPrompt, Runtime } from "../../harness/contracts/runtime.ts";
import { fill } from "../../harness/pure/template.ts";

/** Makes the prompt of this name, as one message. `{goal}` and `{answerFormat}` are always filled in. */
type Writer<Name extends string> = (
  name: Name,
  values?: Record<string, string | number>,
  more?: Omit<Prompt, "messages"> & { hints?: Hints },
) => HintedPrompt;

/** Writes a strategy's prompts from its templates, or from those that the study gave in their place. */
export function writer<Name extends string>(
  { brief, prompts }: Runtime,
  templates: Record<Name, string>,
): Writer<Name> {
  return (name, values, more) => {
    const text = fill(prompts?.[name] ?? templates[name], {
      goal: brief.goal,
      answerFormat: brief.answerFormat,
      ...values,
    });
    return { messages: [{ role: "user", text }], ...more };
  };
}

/** The texts of these prompts, as paragraphs. */
export function textOf(written: readonly HintedPrompt[]): string {
  return written
    .flatMap(({ messages }) => messages.flatMap((each) => (each.role === "user" ? each.text : [])))
    .join("\n\n");
}

/** One message of a prompt and another's text after it, if there is another. */
export function followedBy(first: HintedPrompt, second: HintedPrompt | false): HintedPrompt {
  return { ...first, messages: [{ role: "user", text: textOf(second ? [first, second] : [first]) }] };
}
