import { z } from "zod";
import type { Tool } from "../contracts/tool.ts";
import { failureText } from "../pure/failures.ts";
import { draw } from "../pure/hash.ts";
import { isObject, type Json } from "../pure/json.ts";
import type { FaultKind } from "../store/format.ts";

export const faultProfiles = {
  none: "Tools work",
  flaky: "A call times out, is rate-limited or errors; it passes",
  outage: "A tool is down for a resource for good; its fallback works",
  silent: "A read returns an empty, cut-off or stale result as if all were well",
  "lost-ack": "A write is made, then times out; a blind retry makes it twice",
  slow: "A call has a long latency tail",
  mixed: "Any of these",
};

export const faultParams = z.object({
  rate: z.number().min(0).max(1).default(0.2).describe("The share of eligible calls that are struck"),
  tool: z.string().optional().describe("Strike only this tool"),
  suite: z.string().optional().describe("Run only this suite under the profile"),
});

/** How tools fail in a cell. */
export interface Faults {
  profile: keyof typeof faultProfiles;
  rate: number;
  tool?: string;
}

export const noFaults: Faults = { profile: "none", rate: 0 };

/** A fault that strikes one call. `luck`, in [0, 1), settles its details. */
interface Strike {
  kind: FaultKind;
  luck: number;
}

type Striking = Exclude<Faults["profile"], "none" | "mixed">;

/** The profiles that can strike this tool under `faults`. */
export function eligible(faults: Faults, tool: Tool, tools: readonly Tool[]): Striking[] {
  if (tool.faults === false || (faults.tool !== undefined && faults.tool !== tool.name)) return [];
  const isFallback = tools.some((other) => other.fallback === tool.name);
  const possible: Striking[] = ["flaky", "slow", tool.effect === "write" ? "lost-ack" : "silent"];
  if (tool.fallback !== undefined && !isFallback) possible.push("outage");
  return possible.filter((profile) => faults.profile === "mixed" || faults.profile === profile);
}

/**
 * The fault, if any, of one attempt. `place` is (seed, task, repeat, tool, resource) and nothing else enters the draw,
 * so every strategy meets the same bad luck, and a fault at one rate is there at every higher one.
 */
export function strike(profiles: Striking[], rate: number, place: unknown[], attempt: number): Strike | null {
  const choose = <T>(from: readonly T[], ...salt: unknown[]) => from[Math.floor(draw(place, ...salt) * from.length)];
  const struck = (n: number, from: Striking[]) => (draw(place, n) < rate ? choose(from, n, "profile") : undefined);
  if (profiles.length === 0) return null;
  // The first attempt's draw settles an outage for good, so later ones draw among the rest.
  const first = struck(0, profiles);
  const passing = profiles.filter((profile) => profile !== "outage");
  const profile = attempt === 0 || first === "outage" ? first : struck(attempt, passing);
  if (!profile) return null;
  const kind =
    profile === "flaky" ? choose(["timeout", "rate-limit", "server-error"] as const, attempt, "kind") : profile;
  return kind ? { kind, luck: draw(place, attempt, "luck") } : null;
}

const TIMEOUT_MS = 10_000;
const REFUSAL_MS = 100;

/** What the strategy gets in place of a result, for the faults that fail openly. */
export function failure(
  { kind, luck }: Strike,
  tool: string,
): { text: string; ms: number; retryAfterMs?: number } | null {
  switch (kind) {
    case "timeout":
    case "lost-ack":
      return { text: failureText.timeout(TIMEOUT_MS), ms: TIMEOUT_MS };
    case "rate-limit": {
      const retryAfterMs = 1000 * (2 + Math.floor(luck * 7));
      return { text: failureText.rateLimit(retryAfterMs), ms: REFUSAL_MS, retryAfterMs };
    }
    case "server-error":
      return { text: failureText.serverError(), ms: REFUSAL_MS };
    case "outage":
      return { text: failureText.outage(tool), ms: REFUSAL_MS };
    case "silent":
    case "slow":
      return null;
  }
}

/** A Pareto tail: at least 5 s more, a median of 8 s, and at most 2 minutes. */
export function slowdownMs({ luck }: Strike): number {
  return Math.round(Math.min(120_000, 5000 / (1 - luck) ** (2 / 3)));
}

/** An empty or cut-off stand-in for a result. Data is cut as JSON text, as a broken transfer would leave it. */
export function spoil(value: Json, { luck }: Strike): Json {
  if (luck < 0.5) return Array.isArray(value) ? [] : isObject(value) ? {} : "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.slice(0, Math.floor(text.length / 2)).replace(/[\ud800-\udbff]$/, "");
}
