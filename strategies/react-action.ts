import { bracketed, repaired } from "../harness/answer/json.ts";
import type { ToolCall, ToolSpec } from "../harness/contracts/provider.ts";
import type { Reply } from "../harness/contracts/runtime.ts";
import { isObject, type Json } from "../harness/pure/json.ts";
import { conclusion } from "./shared/reply.ts";

/** "Action:", also numbered or in bold, or the start of a native call that the server left as text. */
const LABEL =
  /(?:^[ >#*\d.-]{0,8}action|\bAction)(?: \d{1,3})?\*{0,2}:\*{0,2}|<\|?(?:tool|function)_call\|?>|^(?=\[? ?\{ ?"(?:arguments":|name": ?"[\w.-]{1,64}", ?"arguments":))/gim;
const NAME = /^[\s`*"']{0,20}(?:(?:call|use|run) (?:the )?[`*"']{0,2})?(\w+(?:[.-]\w+)*)[`*"']{0,2}/i;
/** What may stand between a tool's name and its JSON input. */
const BEFORE_JSON =
  /^[\s`*([:]{0,20}(?:(?:tool )?(?:with )?(?:action )?(?:input|arg\w{0,6}|param\w{0,6})?[\s`*:]{0,20})(?:json\s{1,9})?(?=\{)/i;
/** What models write as an action when they mean that there is none. */
const NO_ACTION = /^(?:none|no|n|no_action|noop|finish|final|final_answer|answer|done|stop)$/i;

/** The paper's last action, as in `Finish[SUPPORTS]`, after its label or at the start of a line. */
const FINISH = /(?:^|action(?: \d{1,3})?\*{0,2}:)[ *`]{0,6}(?:finish|final[_ ]answer) ?(?=[[(])/im;

interface Action {
  name: string;
  input: Json;
  /** How many characters it takes up. */
  length: number;
}

/** How a call of this tool is written. Given one form for all tools, a small model copies its field names. */
export function actionForm({ name, inputSchema: { required } }: ToolSpec): string {
  const fields = (Array.isArray(required) ? required : []).map((field) => `${JSON.stringify(field)}: ...`);
  return `Action: ${name} {${fields.join(", ")}}`;
}

/** A turn that was written as text, cut after its first action. Whatever follows was written without the result. */
export function upToFirstAction(reply: Reply, tools: readonly ToolSpec[]): Pick<Reply, "message" | "toolCalls"> {
  const turn = (
    text: string,
    { name, input }: Pick<ToolCall, "name" | "input">,
  ): ReturnType<typeof upToFirstAction> => ({
    message: { role: "assistant", blocks: [{ type: "text", text }] },
    toolCalls: [{ type: "tool_call", id: "action", name, input }],
  });
  const text = conclusion(reply);
  const [label] = text.matchAll(LABEL);
  const from = label ? label.index + label[0].length : 0;
  const action = label && (asObject(text.slice(from)) ?? asLine(text.slice(from), tools));
  if (action) return turn(text.slice(0, from + action.length), action);
  // A server may take the action out of the text and give it as a native call.
  const [native] = reply.toolCalls;
  if (native) return turn(`${text}\nAction: ${native.name} ${JSON.stringify(native.input)}`.trim(), native);
  return { message: reply.message, toolCalls: [] };
}

/** The answer that a turn with no call gives as `Finish[…]` or `finish("…")`, unless it also gives one in a tag. */
export function finished(reply: Reply): string | undefined {
  const text = conclusion(reply);
  const found = FINISH.exec(text);
  if (!found || /<answer>/i.test(text)) return undefined;
  const rest = text.slice(found.index + found[0].length);
  let depth = 0;
  for (const bracket of rest.matchAll(rest.startsWith("[") ? /[[\]]/g : /[()]/g)) {
    depth += bracket[0] === rest[0] ? 1 : -1;
    if (depth === 0)
      return rest
        .slice(1, bracket.index)
        .trim()
        .replace(/^(?:answer ?= ?)?(["'])([^"']*)\1$/, "$2");
  }
  return undefined;
}

/** Whether a turn with no call says only that there is none, as in "Action: None" or "No Action", and has still to give its answer. */
export function lacksAnswer(reply: Reply): boolean {
  const text = conclusion(reply);
  return (text.search(LABEL) !== -1 || /\b[Nn]o Action\b/.test(text)) && !/<answer>/i.test(text);
}

/** `{"name": "tool", "arguments": {…}}`, as in a native call. */
function asObject(text: string): Action | undefined {
  const from = /^[\s`[]{0,20}(?:json[\s[]{1,9})?(?=\{)/.exec(text)?.[0].length;
  const [span = ""] = from === undefined ? [] : bracketed(text.slice(from));
  const call = repaired(span);
  if (!isObject(call)) return undefined;
  const name = call.name ?? call.tool ?? call.tool_name ?? call.action;
  const input = call.arguments ?? call.input ?? call.parameters ?? call.action_input;
  return typeof name === "string" ? { name, input: input ?? {}, length: text.indexOf(span) + span.length } : undefined;
}

/** `tool {…}`, `tool(field="value")`, the paper's `tool[value]`, or a bare name. */
function asLine(text: string, tools: readonly ToolSpec[]): Action | undefined {
  const [named, first] = NAME.exec(text) ?? [];
  if (!named || !first) return undefined;
  const spec = tools.find(({ name }) => name === first) ?? tools.find(({ name }) => name === first.toLowerCase());
  const name = spec?.name ?? first;
  if (!spec && NO_ACTION.test(name)) return undefined;
  const rest = text.slice(named.length);

  const gap = BEFORE_JSON.exec(rest)?.[0].length;
  if (gap !== undefined) {
    const span = /^\{\s*\}/.exec(rest.slice(gap))?.[0] ?? bracketed(rest.slice(gap))[0];
    if (span && rest.startsWith(span, gap))
      return { name, input: repaired(span) ?? span, length: named.length + gap + span.length };
  }
  const [line = ""] = rest.split(/\n|<\/\w{1,9}_call>/, 1);
  const length = named.length + line.length;
  const inner = /^ ?[([](.*)[)\]][`*. ]{0,4}$/.exec(line)?.[1] ?? line.replace(/^[`*.: ]+/, "");
  // Prose such as "Action: give the total" before an answer is no call. Without an answer, its error tells the model so.
  if (!spec && /<answer>/i.test(text)) return undefined;
  return { name, input: inputOf(inner.trim(), spec), length };
}

/** Input that is not JSON: nothing, `field=value` pairs, or the value of a tool's only field. Other text stays text, which no tool accepts. */
function inputOf(written: string, spec?: ToolSpec): Json {
  const { properties } = spec?.inputSchema ?? {};
  const fields = Object.keys(isObject(properties) ? properties : {});
  if (!written || fields.length === 0) return {};
  if (/^\w+ ?[=:]/.test(written) && fields.some((field) => written.startsWith(field))) {
    const pairs = written.replace(/("[^"]*"|'[^']*')|(?<=\w) ?=/g, (_, quoted?: string) => quoted ?? ":");
    return repaired(`{${pairs}}`) ?? written;
  }
  const [only] = fields;
  if (!only || fields.length > 1) return written;
  const named = written.startsWith(only) && /^ +["'\d]/.test(written.slice(only.length));
  const value = (named ? written.slice(only.length).trim() : written).replace(/^(["'])(.*)\1$/, "$2");
  const schema = isObject(properties) && properties[only];
  const numeric = isObject(schema) && (schema.type === "number" || schema.type === "integer");
  return { [only]: numeric && /^-?\d+(?:\.\d+)?$/.test(value) ? Number(value) : value };
}
