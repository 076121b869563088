import { ProviderError } from "../contracts/provider.ts";
import { messageOf } from "../pure/errors.ts";
import { truncate } from "../pure/text.ts";
import type { Access } from "./access.ts";

/** The fields that the errors of both SDKs share. */
interface SdkError {
  status?: number;
  headers?: Headers;
  code?: unknown;
  errorCode?: unknown;
  type?: unknown;
  cause?: SdkError;
  message?: string;
}

const NO_MONEY = /insufficient_quota|spend_limit|billing_|credit balance|usage limits?\b|spend(ing)? limit/i;
const NOT_THERE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|CONNECT_TIMEOUT|connect ETIMEDOUT|EPROTO|CERT|ERR_SSL|bad port/;

/** Sorts what an SDK threw, adds the remedy, and takes the key out of the message. */
export function providerError(
  thrown: unknown,
  access: Pick<Access, "key" | "keyVariable">,
  address: string,
): ProviderError {
  if (thrown instanceof ProviderError) return thrown;
  const { status, headers, code, errorCode, type } = (thrown ?? {}) as SdkError;
  const whole = access.key ? messageOf(thrown).replaceAll(access.key, "[key]") : messageOf(thrown);
  const text = truncate(whole.replace(/\bsk-[\w*.-]{8,}/g, "[key]"), 500).replace(/\.$/, "");
  const fatal = (remedy: string) => new ProviderError("fatal", `${text}. ${remedy}`);
  const origin = URL.canParse(address) ? new URL(address).origin : "its address";

  // A throttling message may mention limits and billing too, so on a 429 only its codes count.
  if (status === 402 || NO_MONEY.test(`${code} ${errorCode} ${type} ${status === 400 ? text : ""}`))
    return fatal("Add credit, or raise the account's spend limit");
  if (status === 401 || status === 403)
    return fatal(
      access.keyVariable
        ? `Check the key in ${access.keyVariable}`
        : "Name the key's variable with the model's apiKeyEnv",
    );
  if (status === 404 || Number(status) < 400) return fatal(`Check the model's name, and its address at ${origin}`);
  if (status === 429 || status === 529) return new ProviderError("throttled", text, retryAfter(headers));
  if (status === 408 || status === 409 || Number(status) >= 500)
    return new ProviderError("transient", text, retryAfter(headers));
  if (status !== undefined) return new ProviderError("rejected", text);

  let causes = "";
  for (let cause = (thrown as SdkError)?.cause, depth = 0; cause && depth < 5; cause = cause.cause, depth++)
    causes += ` ${cause.code ?? ""} ${cause.message ?? ""}`;
  const absent = NOT_THERE.exec(causes)?.[0];
  if (absent)
    return new ProviderError(
      "unreachable",
      `nothing answers at ${origin} (${absent}). Start the server, or mend the address`,
    );
  return new ProviderError("dropped", `the reply was lost: ${text}`);
}

function retryAfter(headers: Headers | undefined): { retryAfterMs?: number } {
  const after = headers?.get("retry-after") ?? "";
  const retryAfterMs = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
  return { retryAfterMs };
}

/** A count from a server, which may be anything. */
export function tokenCount(value: unknown): number | null {
  return typeof value === "number" && value >= 0 ? value : null;
}
