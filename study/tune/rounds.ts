/** Runs a search's rounds under one cap, fixes the winner, and only then runs the held-out tasks. */
import { join } from "node:path";
import { groupBy } from "../../harness/pure/group.ts";
import { count } from "../../harness/pure/text.ts";
import type { Controls, Progress } from "../../harness/run/run-writer.ts";
import { capOf, plannedTrials, type Run } from "../../harness/store/format.ts";
import { isRun, readRun } from "../../harness/store/read.ts";
import { integer, usd } from "../../reports/format.ts";
import { contestantOf } from "../../reports/statistics/frontier.ts";
import { known, roundOff, sum } from "../../reports/statistics/sample.ts";
import { heldOutOf } from "../../reports/statistics/tuning-results.ts";
import { choiceOf } from "../../reports/views/tuning.ts";
import type { Study } from "../config/schema.ts";
import { load } from "../load/load.ts";
import type { UserCode } from "../plan/user-code.ts";
import type { QueueOptions } from "../queue/executor.ts";
import { resumeRun } from "../resume.ts";
import { startRun } from "../run.ts";
import { type Candidate, keyOf } from "./candidates.ts";
import { type TuneRecord, tuneFiles, writeTuning, writeTuningPage, writeWinner } from "./folder.ts";
import { firstRound, type Round, type Setting, standingAfter } from "./search.ts";
import { FEWEST_TO_TUNE } from "./split.ts";

/** How to watch and stop a search. Progress counts the trials of one round, and the spending of all. */
export interface TuneControls extends Controls, QueueOptions {
  /** Called as each run begins or goes on. `name` is its folder inside `dir`. */
  onRound?(round: { dir: string; name: string; candidates: number; tasks: number; simulated: boolean }): void;
  /** False leaves out the pages. */
  report?: boolean;
}

/** A search in its locked folder. */
interface Session extends Setting, TuneControls {
  dir: string;
  record: TuneRecord;
  code: UserCode;
  /** The study as a program gave it, for the code in it. */
  given?: Study;
  redoWrites?: boolean;
}

type Stop = Pick<TuneRecord, "stopped" | "stopCause">;

/** A candidate cannot be judged if more than this share of its trials in a round ended in error. */
const MOST_ERRORS = 0.1;

const roundName = (index: number) => `round-${index + 1}`;

/** Replies that have not come may yet be billed, so they count against the cap. */
const committed = (runs: readonly Run[]) =>
  sum(runs.map(({ manifest: { spend } }) => (spend?.usd ?? 0) + (spend?.unsettledUsd ?? 0)));

/** Does what is left of a search, and writes its files however it ends. */
export async function carryOn(session: Session): Promise<TuneRecord> {
  const { dir, loaded, record } = session;
  const rounds: Run[] = [];
  while (isRun(join(dir, roundName(rounds.length)))) rounds.push(readRun(join(dir, roundName(rounds.length))));
  let stop = record.winner ? {} : await search(session, rounds);

  const standing = standingAfter(session, rounds);
  Object.assign(record, { rounds: rounds.map((_, index) => roundName(index)), candidates: standing?.candidates ?? [] });
  const [winner, baseline] = [record.winner, record.baseline].map((one) => one && standing?.find(one));
  const runs = [...rounds];
  if (winner && baseline) {
    writeTuning(dir, record);
    const round = { candidates: [...new Set([winner, baseline])], tasks: session.holdout };
    const run = await runRound(session, tuneFiles.holdout, round, rounds, capOf(loaded.plan) - committed(rounds));
    runs.push(run);
    record.heldOut = heldOutOf(run, keyOf(winner), keyOf(baseline), session.within);
    stop =
      run.manifest.stopCause === "cap"
        ? overCap(session, "the held-out run was stopped")
        : { stopped: run.manifest.stopped };
  }

  const spent = known(runs.map(({ manifest }) => manifest.spend?.usd ?? null));
  Object.assign(record, {
    status: stop.stopped ? "incomplete" : "complete",
    stopped: stop.stopped,
    stopCause: stop.stopCause,
    spentUsd: spent && roundOff(sum(spent)),
  });
  writeTuning(dir, record);
  const choice = choiceOf(record);
  const toUse = choice && standing?.find(choice);
  if (toUse) await writeWinner(dir, loaded, toUse, record);
  if (session.report !== false) await writeTuningPage(dir, record);
  return record;
}

/** Adds to `rounds` until it can put a winner in the record. If it cannot, it says why. */
async function search(session: Session, rounds: Run[]): Promise<Stop> {
  const { record, loaded, tuning } = session;
  const cap = capOf(loaded.plan);
  let standing = standingAfter(session, rounds);

  /** Until the first round shows what the held-out run will cost, half of the cap is kept for it. */
  const roomAfter = (earlier: Run[]) =>
    cap === Infinity ? cap : cap - committed(earlier) - (standing?.reserveUsd ?? cap / 2);
  async function run(index: number, round?: Round): Promise<void> {
    const earlier = rounds.slice(0, index);
    rounds[index] = await runRound(session, roundName(index), round, earlier, roomAfter(earlier));
    standing = standingAfter(session, rounds);
  }
  const cutByCap = () => rounds.at(-1)?.manifest.stopCause === "cap";

  if (rounds.length === 0) await run(0, firstRound(session));
  else if (rounds.at(-1)?.manifest.status !== "complete") await run(rounds.length - 1);
  if (rounds.length === 1 && cutByCap() && standing && roomAfter([]) > cap / 2) await run(0);
  for (;;) {
    const obstacle = obstacleIn(rounds.at(-1) as Run);
    if (obstacle) return { stopped: obstacle };
    const next = standing?.nextRound();
    if (next && !cutByCap() && roomAfter(rounds) > 0) {
      await run(rounds.length, next);
      continue;
    }
    const left = cap - committed(rounds);
    if (!standing || standing.tasks < FEWEST_TO_TUNE * (1 - MOST_ERRORS) || standing.leastUsd > left)
      return overCap(
        session,
        standing ? `the held-out run alone needs about ${usd(standing.reserveUsd)}` : "no task could be finished",
      );
    if (next || cutByCap())
      record.warnings.push(
        `To keep enough of the cap for the held-out run, the search ended after ${integer(standing.tasks)} of ${count(tuning.length, "tuning task")}. With a higher cap, it might find a cheaper winner.`,
      );
    const { winner, baseline } = standing.choice(left);
    Object.assign(record, { winner: keyOf(winner), baseline: keyOf(baseline) });
    return {};
  }
}

const overCap = ({ loaded }: Session, what: string): Stop => ({
  stopped: `the cap of ${usd(capOf(loaded.plan))} is too low: ${what}. Raise --max-cost`,
  stopCause: "cap",
});

/** Why the search cannot go on from this round. Being stopped by the cap is no obstacle, nor are a few errors. */
function obstacleIn({ manifest, trials }: Run): string | undefined {
  if (trials.length < plannedTrials(manifest) && manifest.stopCause !== "cap") return manifest.stopped;
  for (const own of groupBy(trials, contestantOf).values()) {
    const errors = own.filter(({ success }) => success === null);
    if (errors[0] && errors.length > MOST_ERRORS * own.length)
      return `${errors[0].strategy} on ${errors[0].model} has ${count(errors.length, "trial")} in error, the first with: ${errors[0].reason}`;
  }
  return undefined;
}

/** Starts a round, or goes on with it if its folder holds a run. `room` is what it may spend in all. */
async function runRound(
  session: Session,
  name: string,
  round: Round | undefined,
  earlier: Run[],
  room: number,
): Promise<Run> {
  const { loaded, code, record, signal, queue, onQueue, onRound, onProgress } = session;
  const dir = join(session.dir, name);
  const maxCost = room === Infinity ? ("none" as const) : Math.max(room, Number.EPSILON);
  const before = known([0, ...earlier.map(({ manifest }) => manifest.spend?.usd ?? null)]);
  const controls = {
    ...{ signal, queue, onQueue },
    report: name === tuneFiles.holdout && session.report !== false,
    onStart({ manifest: { cells, suites } }: Pick<Run, "manifest">) {
      const size = { candidates: new Set(cells.map(contestantOf)).size, tasks: sum(suites.map(({ tasks }) => tasks)) };
      onRound?.({ dir: session.dir, name, ...size, simulated: record.simulated });
    },
    onProgress: ({ spentUsd, ...counts }: Progress) =>
      onProgress?.({ ...counts, spentUsd: before && spentUsd !== null ? sum(before) + spentUsd : null }),
  };
  const { concurrency } = loaded.plan.study;
  if (!round || isRun(dir))
    return resumeRun(dir, { ...controls, maxCost, concurrency, study: session.given, redoWrites: session.redoWrites });

  const distinct = <Part extends "model" | "strategy">(part: Part): Candidate[Part][] => [
    ...new Map(round.candidates.map((one) => [one[part].label, one[part]])).values(),
  ];
  const ids = new Set(round.tasks);
  const bySuite = groupBy(
    loaded.tasks.filter(({ task }) => ids.has(task)),
    ({ suite }) => suite,
  );
  const study = {
    ...loaded.plan.study,
    ...{
      name: `${record.name}, ${name}`,
      models: distinct("model"),
      strategies: distinct("strategy"),
      tasks: Object.fromEntries([...bySuite].map(([suite, own]) => [suite, own.map(({ task }) => task)])),
    },
    ...{ maxCost, baseline: undefined },
  };
  const ready = await load(study, { code, recorded: loaded.plan, contestants: round.candidates.map(keyOf) });
  return startRun(ready, {
    ...controls,
    out: dir,
    reuse: round.reusesFirst ? [join(session.dir, roundName(0))] : undefined,
  });
}
