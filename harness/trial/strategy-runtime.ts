import type { AgentReply, Rejected } from "../bridge/host.ts";
import type { Brief, Child, Contestant, Ending, Runtime } from "../contracts/runtime.ts";
import type { World } from "../contracts/task.ts";
import type { Model } from "../providers/model.ts";
import { unknownChoice } from "../pure/errors.ts";
import { briefOf } from "./brief.ts";
import { withEarlierMessages } from "./conversation.ts";
import { AGENT_PURPOSE, type AgentOperations, rejectionFor } from "./endpoints.ts";
import { copy, snapshot, withStudySettings } from "./prompt.ts";
import type { TrialRuntime } from "./runtime.ts";
import type { TrialSetup } from "./setup.ts";
import { callTool, runCode, wait } from "./tool-calls.ts";

/** Whose calls are being made: the cell's strategy's, or a child's. */
interface Caller {
  contestant: Contestant;
  brief: Brief;
  /** Left out if calls go to the cell's models. */
  model?: Model;
  span?: string;
}

/** The `Runtime` that a cell's strategy gets for one turn. */
export function strategyRuntime(trial: TrialRuntime, { cell, run }: TrialSetup, world: World): Runtime {
  const root: Caller = { contestant: cell, brief: briefOf(world, trial.tools, copy(trial.conversation.messages)) };
  const spans = new Map<string, number>();
  /** The child whose call is passing through to this runtime at this moment. */
  let calling: Caller | undefined;

  const runtime: Runtime = {
    brief: root.brief,
    prompts: cell.prompts,
    ask: (purpose, given) =>
      trial.guard(() => {
        const { contestant, brief, model = cell.purposes.get(purpose) ?? cell.model, span } = calling ?? root;
        const written = withEarlierMessages(snapshot(purpose, given), given, brief);
        const prompt = withStudySettings(purpose, written, contestant, world, brief);
        const hints = typeof given === "string" ? undefined : given.hints;
        return trial.send({ model, purpose, prompt, hints, span }, (reply) => reply);
      }),
    call: (tool, input) => trial.guard(() => callTool(trial, tool, input, calling?.span)),
    wait: (ms) => trial.guard(() => wait(trial, ms, calling?.span)),
    note: (note) => void trial.guard(async () => trial.note(note, calling?.span)),
    runCode: (code) => trial.guard(() => runCode(trial, String(code), calling?.span)),
    endpoints: (models = {}) =>
      trial.guard(() => {
        const { model = cell.purposes.get(AGENT_PURPOSE) ?? cell.model, ...caller } = calling ?? root;
        return trial.openEndpoints({ ...caller, model, models }, agentOperations(trial, caller.span));
      }),
    run: (child, through = runtime) => runChild(child, through),
    sameAnswer: world.sameAnswer?.bind(world),
    budget: () => trial.budget(),
  };

  function callerOf(child: Child, parent: Caller, { brief }: Runtime): Caller {
    const { system, temperature, examples } = parent.contestant;
    const model = child.model === undefined ? parent.model : run.models.get(child.model);
    if (child.model !== undefined && !model)
      throw new Error(unknownChoice("model", child.model, [...run.models.keys()]));
    const name = [parent.span, child.model ? `${child.label} on ${child.model}` : child.label]
      .filter(Boolean)
      .join(" › ");
    const times = (spans.get(name) ?? 0) + 1;
    spans.set(name, times);
    return {
      contestant: {
        ...child,
        system: child.system ?? system,
        temperature: child.temperature ?? temperature,
        examples: child.examples ?? examples,
      },
      brief: child.strategy.takesTools ? brief : { ...brief, tools: [] },
      model,
      span: times > 1 ? `${name} (${times})` : name,
    };
  }

  async function runChild(child: Child, through: Runtime): Promise<Ending> {
    const caller = callerOf(child, calling ?? root, through);
    /** The innermost child is the first to see a call, so it is the one that is kept. */
    const asChild =
      <Args extends unknown[], Result>(method: (...args: Args) => Result) =>
      (...args: Args): Result =>
        whileCalling(calling ?? caller, () => method(...args));
    const own: Runtime = {
      ...through,
      brief: caller.brief,
      prompts: child.prompts,
      ask: asChild(through.ask),
      call: asChild(through.call),
      wait: asChild(through.wait),
      note: asChild(through.note),
      runCode: asChild(through.runCode),
      endpoints: asChild(through.endpoints),
      run: asChild((next: Child, wrapper?: Runtime) => runChild(next, wrapper ?? own)),
    };
    return whileCalling(undefined, () => child.strategy.solve(own, child.params));
  }

  function whileCalling<T>(caller: Caller | undefined, work: () => T): T {
    const before = calling;
    calling = caller;
    try {
      return work();
    } finally {
      calling = before;
    }
  }

  return runtime;
}

/** The same operations, for the requests that an outside agent sends to its endpoints. */
function agentOperations(trial: TrialRuntime, span: string | undefined): AgentOperations {
  return {
    send: (model, prompt) =>
      trial.guard(() =>
        trial.send<AgentReply | Rejected>(
          { model, purpose: AGENT_PURPOSE, prompt, span },
          (reply, { usage, body }) => ({ ...reply, usage, body }),
          (failed) => rejectionFor(prompt, failed),
        ),
      ),
    call: (tool, input) => trial.guard(() => callTool(trial, tool, input, span)),
    note: (note) => void trial.guard(async () => trial.note(note, span)),
    offTheClock: (work) => trial.offTheClock(work),
  };
}
