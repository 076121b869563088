/** What a strategy reads when a fault strikes. None names the fault, and a lost acknowledgement reads as any time-out. */
export const failureText = {
  timeout: (ms: number) => `Timed out after ${ms / 1000} s with no response. This is usually temporary.`,
  rateLimit: (ms: number) => `429 Too Many Requests. Retry after ${ms / 1000} s.`,
  serverError: () => "503 Service Unavailable. This is usually temporary.",
  outage: (tool: string) => `502 Bad Gateway: ${tool} is down for this resource and is not expected back.`,
};

export type Failure =
  | { kind: "timeout" | "server-error" | "outage" }
  | { kind: "rate-limit"; seconds: number }
  /** The world itself said no. */
  | { kind: "refused" };

/** Reads a failed result as a careful agent would, from its text alone. */
export function readFailure(text: string): Failure {
  const seconds = /^429 .*Retry after ([\d.]+) s/.exec(text)?.[1];
  if (seconds) return { kind: "rate-limit", seconds: Number(seconds) };
  if (text.startsWith("Timed out after")) return { kind: "timeout" };
  if (text.startsWith("503 ")) return { kind: "server-error" };
  return { kind: text.startsWith("502 ") ? "outage" : "refused" };
}
