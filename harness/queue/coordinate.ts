import { randomBytes } from "node:crypto";
import { messageOf } from "../pure/errors.ts";
import { type Engine, type ExecuteOptions, openEngine } from "../run/execute.ts";
import type { Matrix } from "../run/matrix.ts";
import type { Run } from "../store/format.ts";
import { type Address, Broker, COORDINATOR } from "./broker.ts";
import { BEATS, Link, type Packet } from "./link.ts";
import { OpenJobs } from "./open-jobs.ts";
import type { CoordinatorMethods, Joining, WorkerMethods } from "./protocol.ts";
import { RemoteWorker, type Unrecorded } from "./remote-worker.ts";

/** How long a run goes without a worker before it says so. An idle one joins sooner. */
const QUIET_MS = 2000;

interface CoordinatorOptions extends ExecuteOptions {
  address: Address;
  /** What a worker needs to load the run. */
  offer: string;
  /** Gives warnings for the run about a worker, or throws the reason to turn it away. */
  admit(worker: Joining): string[];
  onQueue?(text: string): void;
}

/** As `execute`, with each trial run by a worker. The matrix's concurrency is a limit on the sum of theirs. */
export function coordinate(run: Run, matrix: Matrix, options: CoordinatorOptions): Promise<Run> {
  const engine = openEngine(run, matrix, options);
  const coordinator = new Coordinator(engine, matrix, options);
  return engine.complete(() => coordinator.run(), coordinator.warnings);
}

class Coordinator {
  readonly warnings: string[] = [];
  readonly #engine: Engine;
  readonly #matrix: Matrix;
  readonly #options: CoordinatorOptions;
  readonly #jobs: OpenJobs;
  readonly #links = new Map<string, Link<WorkerMethods>>();
  readonly #workers = new Set<RemoteWorker>();
  readonly #unrecorded: Unrecorded = new Map();
  /** How many trials its workers run at a time. */
  #capacity = 0;
  #over = false;
  #quiet: NodeJS.Timeout | undefined;
  #wake = () => {};

  constructor(engine: Engine, matrix: Matrix, options: CoordinatorOptions) {
    this.#engine = engine;
    this.#matrix = matrix;
    this.#options = options;
    this.#jobs = new OpenJobs(engine);
  }

  async run(): Promise<void> {
    const { address, offer, signal } = this.#options;
    const { cancellation } = this.#engine;
    const broker = await Broker.connect(address).catch((error) => cancellation.cancel(messageOf(error)));
    if (!broker) return;
    const id = randomBytes(8).toString("hex");
    broker.lost.addEventListener("abort", () => {
      if (!this.#over) cancellation.cancel(`the queue at ${address.host} was lost: ${broker.lost.reason}`);
      this.#over = true;
      for (const link of this.#links.values()) link.close("the queue was lost");
    });
    const wake = () => this.#wake();
    for (const stop of [cancellation.signal, signal]) stop?.addEventListener("abort", wake);

    const queue = broker.jobs(id);
    const mailbox = await broker.mailbox(id, COORDINATOR, (packet) => this.#receive(packet, mailbox.sender));
    await broker.list(id, offer).catch(broker.lose);
    const renewing = setInterval(() => broker.renew(id).catch(broker.lose), address.leaseMs / BEATS);
    try {
      this.#recount();
      await this.#queueJobs((row, trials) => queue.add("row", { row, trials }).catch(broker.lose));
    } finally {
      this.#over = true;
      clearTimeout(this.#quiet);
      signal?.removeEventListener("abort", wake);
      await broker.withdraw(id).catch(broker.lose);
      await Promise.all([...this.#workers].map((worker) => this.#dismiss(worker)));
      clearInterval(renewing);
      for (const link of this.#links.values()) link.close("the run is over");
      await Promise.all([mailbox.close(), queue.close().catch(broker.lose)]);
      await broker.remove(id).catch(broker.lose);
      broker.close();
    }
  }

  /** Keeps enough jobs waiting for every worker's next, until all are finished or the run has stopped. */
  async #queueJobs(add: (row: number, trials: number) => unknown): Promise<void> {
    const { scheduler, runner } = this.#engine;
    const jobs = this.#jobs;
    const until = async (holds: () => boolean) => {
      while (!holds()) await new Promise<void>((wake) => (this.#wake = wake));
    };
    for await (const { row, slots } of scheduler.rows()) {
      jobs.add(row, slots);
      add(row, slots.length);
      await until(() => runner.stopping || jobs.size - jobs.claimed <= this.#capacity);
    }
    await until(() => jobs.claimed === 0 && (runner.stopping || jobs.size === 0));
  }

  #receive(packet: Packet, sender: (to: string) => ConstructorParameters<typeof Link>[0]): void {
    const { from, seq } = packet;
    if (seq === 0 && !this.#links.has(from)) {
      const link = new Link<WorkerMethods>(sender(from), this.#options.address.leaseMs);
      this.#links.set(from, link);
      link.closed.addEventListener("abort", () => this.#links.delete(from));
      link.offer<Pick<CoordinatorMethods, "join" | "refuse">>({
        join: (joining) => this.#join(link, joining),
        refuse: ({ name, reason }) => {
          this.#say(`The worker ${name} refuses this run: ${reason}`);
          return true;
        },
      });
      if (this.#over) link.close("the run is over");
    }
    this.#links.get(from)?.receive(packet);
  }

  #join(link: Link<WorkerMethods>, joining: Joining): { refusal?: string } {
    if (this.#over) return { refusal: "the run is over" };
    try {
      this.warnings.push(...this.#options.admit(joining));
    } catch (error) {
      this.#say(`The worker ${joining.name} is turned away: ${messageOf(error)}`);
      return { refusal: messageOf(error) };
    }
    const { cancellation } = this.#engine;
    const worker = new RemoteWorker(link, joining, {
      matrix: this.#matrix,
      cancellation,
      unrecorded: this.#unrecorded,
    });
    const remove = (what: string) => {
      if (!this.#workers.delete(worker)) return;
      this.#say(`The worker ${worker.name} ${what}`);
      this.#recount();
    };
    link.offer<Omit<CoordinatorMethods, "join" | "refuse">>({
      ...worker.methods,
      claim: (row) => {
        const claiming = this.#jobs.claim(row, worker);
        this.#wake();
        return claiming.finally(() => this.#wake());
      },
      leave() {
        worker.leaving = true;
        remove("is leaving.");
      },
    });
    link.closed.addEventListener("abort", () => remove(`was lost (${link.closed.reason}). Its jobs go to another.`));
    this.#workers.add(worker);
    this.#say(`The worker ${worker.name} has joined.`);
    this.#recount();
    return {};
  }

  #recount(): void {
    this.#capacity = [...this.#workers].reduce((sum, { trials }) => sum + trials.concurrency, 0);
    if (this.#capacity > 0) this.#engine.dispatcher.resize?.(Math.min(this.#capacity, this.#matrix.concurrency));
    clearTimeout(this.#quiet);
    if (this.#capacity === 0 && !this.#over)
      this.#quiet = setTimeout(() => this.#say("Waiting for a worker. To start one: stratbench worker URL"), QUIET_MS);
    this.#wake();
  }

  async #dismiss({ link }: RemoteWorker): Promise<void> {
    const warning = await link.ask("end", null);
    if (warning) this.warnings.push(warning);
  }

  #say(text: string): void {
    if (!this.#over) this.#options.onQueue?.(text);
  }
}
