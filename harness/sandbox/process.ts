/** What bubblewrap and the containers share: starting the isolator, and watching what runs in it. */
import { spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import type { SandboxResult } from "../contracts/sandbox.ts";

/** What one program may use, with all the processes that it starts. */
export interface Limits {
  /** Of processor time, so that a busy machine changes no verdict. */
  seconds: number;
  memoryMb: number;
}

/** Threads count as processes. */
export const MAX_PROCESSES = 64;
export const MAX_OPEN_FILES = 256;
/** The size of the one folder that a program can write to. */
export const FOLDER_MB = 64;
const MAX_OUTPUT_MB = 16;
/** Characters kept from each end of a stream. */
const KEPT = 4000;
/** A program that sleeps uses no processor. It is stopped after this many times its `seconds`. */
const REAL_TIME_FACTOR = 4;
const WATCH_MS = 100;
/** The exit code of a process that the kernel stopped for its processor time: 128 plus SIGXCPU. */
const OUT_OF_TIME = 152;

/** A program's whole environment. Python's hashes are fixed, so that the order of a set is the same in every run. */
export const ENVIRONMENT = { HOME: "/tmp", LANG: "C.UTF-8", PYTHONHASHSEED: "0", OMP_NUM_THREADS: "1" };

/** The shell inside prints this before the program starts, which tells the isolator's failures from the program's. */
const STARTED = "started\n";
export const SAY_STARTED = `echo ${STARTED.trim()}`;

interface Launch {
  command: string[];
  env: NodeJS.ProcessEnv;
  /** Texts that the isolator can read from the descriptors 3, 4 and so on. */
  inputs?: string[];
  /** The limit that the program is over now, if it is. */
  overLimit?(pid: number): SandboxResult["limit"];
  /** Ends the program, which killing the isolator may not do. */
  kill(pid: number): void;
}

/** Starts an isolator. It rejects, with the isolator's own words, if the program never starts. */
export function watch(launch: Launch, limits: Limits, signal?: AbortSignal): Promise<SandboxResult> {
  const {
    command: [name = "", ...args],
    env,
    inputs = [],
  } = launch;
  const started = performance.now();
  // Detached, it gets no Ctrl-C from the terminal, which would look like the program's own failure.
  const child = spawn(name, args, {
    env,
    cwd: "/",
    detached: true,
    stdio: ["ignore", "pipe", "pipe", ...inputs.map(() => "pipe" as const)],
  });
  let limit: SandboxResult["limit"];
  const kill = () => {
    if (!child.killed && child.exitCode === null && child.pid) launch.kill(child.pid);
    child.kill("SIGKILL");
  };
  const trip = (found: SandboxResult["limit"]) => {
    limit ??= found;
    if (found) kill();
  };
  return new Promise<SandboxResult>((resolve, reject) => {
    child.on("error", reject);
    if (child.pid === undefined) return;
    const { pid } = child;
    for (const [at, text] of inputs.entries()) (child.stdio[3 + at] as Writable).on("error", () => {}).end(text);
    const stdout = keepEnds(child.stdout as Readable, () => trip("output"));
    const stderr = keepEnds(child.stderr as Readable, () => trip("output"));
    const isLate = () => performance.now() - started > REAL_TIME_FACTOR * 1000 * limits.seconds;
    const timer = setInterval(
      () => child.exitCode === null && trip(isLate() ? "time" : launch.overLimit?.(pid)),
      WATCH_MS,
    );
    signal?.addEventListener("abort", kill);
    child.on("close", (exitCode, killedBy) => {
      clearInterval(timer);
      signal?.removeEventListener("abort", kill);
      if (signal?.aborted) return reject(signal.reason);
      if (!stdout().startsWith(STARTED) || (killedBy && !limit))
        return reject(new Error(stderr().trim() || `${name} ended with ${killedBy ?? `code ${exitCode}`}`));
      if (exitCode === OUT_OF_TIME) limit ??= "time";
      resolve({
        exitCode: limit ? null : exitCode,
        stdout: stdout().slice(STARTED.length),
        stderr: stderr(),
        limit,
        durationMs: Math.round(performance.now() - started),
      });
    });
  });
}

/** Reads a stream in bounded memory. The function gives its start and its end. */
function keepEnds(stream: Readable, onFlood: () => void): () => string {
  let [start, end, length] = ["", "", 0];
  stream.setEncoding("utf8").on("data", (text: string) => {
    const room = KEPT - start.length;
    start += text.slice(0, room);
    end = (end + text.slice(room)).slice(-KEPT);
    length += text.length;
    if (length > MAX_OUTPUT_MB * 2 ** 20) onFlood();
  });
  return () => (length > 2 * KEPT ? `${start}\n… [${length - 2 * KEPT} characters cut]\n${end}` : start + end);
}
