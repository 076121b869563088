/** `worker`: runs the trials of a queue's runs, one run after another, from the working folder. */
import { hostname } from "node:os";
import { resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { version } from "../harness/package.ts";
import { InputError, messageOf } from "../harness/pure/errors.ts";
import { count } from "../harness/pure/text.ts";
import { addressOf, Broker } from "../harness/queue/broker.ts";
import { refuseRun, workOnRun } from "../harness/queue/work.ts";
import { jsonWithoutSecrets } from "../harness/secrets.ts";
import { differenceText, diffPlans } from "../harness/store/diff-plans.ts";
import type { Plan } from "../harness/store/format.ts";
import { DEFAULT_CONCURRENCY, studySchema } from "./config/schema.ts";
import { type Loaded, load } from "./load/load.ts";
import type { PlannedStudy } from "./plan/planned-study.ts";
import { type Importer, UserCode } from "./plan/user-code.ts";
import { loadPlugin } from "./plugins.ts";
import { checkAgainstFolder } from "./queue/checkout.ts";
import { check } from "./validation.ts";

const POLL_MS = 200;
const RECONNECT_MS = 1000;

interface WorkerOptions {
  /** How many trials it runs at a time. */
  concurrency?: number;
  /** Aborting makes it hand back its jobs and resolve, once its calls in flight and its trials that write have finished. */
  signal: AbortSignal;
  onNotice(text: string): void;
}

/** Serves a queue until `signal` is aborted. If Redis goes away after the start, it waits for it to come back. */
export async function runWorker(url: string, options: WorkerOptions): Promise<void> {
  const { concurrency = DEFAULT_CONCURRENCY, signal, onNotice } = options;
  const address = addressOf(url);
  const name = `${hostname()}:${process.pid}`;
  const pause = (ms: number) => delay(ms, undefined, { signal }).catch(() => {});
  const refused = new Set<string>();
  const importer = unchangingImporter();

  async function serveNext(broker: Broker): Promise<void> {
    const run = (await broker.runs()).find((id) => !refused.has(id));
    const offer = run && (await broker.offerOf(run));
    if (!run || !offer) return;
    const loaded = await loadOffer(offer, importer).catch(messageOf);
    if (typeof loaded === "string") {
      refused.add(run);
      onNotice(`Refused a run: ${loaded}`);
      return refuseRun(broker, run, name, loaded);
    }
    const title = loaded.plan.study.name ?? "a run";
    const servers = Object.fromEntries(loaded.models.map(({ label, record }) => [label, record.server]));
    onNotice(`Working on ${title}.`);
    const end = await workOnRun(broker, run, loaded.matrix, { name, concurrency, servers, leave: signal });
    if (end.refusal) refused.add(run);
    const why = end.refusal ?? (end.lost && `its coordinator was lost (${end.lost})`);
    onNotice(`Left ${title} after ${count(end.trials, "trial")}${why ? `: ${why}` : ""}.`);
  }

  let broker: Broker | undefined = await Broker.connect(address);
  onNotice(`The worker ${name} waits for runs at ${address.host}, with room for ${count(concurrency, "trial")}.`);
  while (!signal.aborted) {
    broker ??= await Broker.connect(address).catch(() => undefined);
    if (broker) await serveNext(broker).catch(broker.lose);
    if (broker?.lost.aborted) {
      onNotice(`The queue was lost (${broker.lost.reason}). Waiting for it to come back.`);
      broker.close();
      broker = undefined;
    }
    await pause(broker ? POLL_MS : RECONNECT_MS);
  }
  broker?.close();
}

/** Loads a coordinator's plan from this folder, with this process's keys. It throws unless that gives the same experiment. */
async function loadOffer(offer: string, importer: Importer): Promise<Loaded> {
  const plan = JSON.parse(offer) as Plan;
  if (plan.stratbenchVersion !== version)
    throw new InputError(`it has stratbench ${version}, and the run has ${plan.stratbenchVersion}`);
  const study = check(studySchema, plan.study, []) as PlannedStudy;
  const code = new UserCode(importer);
  await checkAgainstFolder(study, plan.studyFile, code);
  const loaded = await load(study, { code, recorded: plan }, plan.shard);
  const [difference, ...more] = diffPlans(plan, JSON.parse(jsonWithoutSecrets(loaded.plan)));
  if (difference)
    throw new InputError(
      `its checkout differs from the run's, in ${differenceText(difference)}${more.length > 0 ? `, and in ${more.length} more` : ""}`,
    );
  for (const model of loaded.models) await model.connect();
  return loaded;
}

/** Node keeps a JavaScript module for the life of the process, so one that has changed would run as it was, under its new hash. */
function unchangingImporter(): Importer {
  const hashes = new Map<string, string>();
  return async (path, is, expected) => {
    const loaded = await loadPlugin(path, is, expected);
    if ((hashes.get(resolve(path)) ?? loaded.hash) !== loaded.hash)
      throw new InputError(`${path} has changed since this worker loaded it. Start the worker again`);
    hashes.set(resolve(path), loaded.hash);
    return loaded;
  };
}
