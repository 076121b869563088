import { isObject, parseJson } from "../pure/json.ts";

/** What a server said of a failure, whatever the shape in which it said so. */
interface ServerError {
  words: string;
  /** Its types and codes, such as `overloaded_error`. */
  codes: string[];
  /** An HTTP status that the body gives as its code. */
  status?: number;
}

/** Whether a body or an event that came with status 200 is an error in place of a reply. */
export function errorIn(value: unknown): boolean {
  if (Array.isArray(value)) return value.some((item) => isObject(item) && errorIn(item));
  if (!isObject(value)) return false;
  // A reply that broke off is left to its vendor, which reads its usage.
  const hasReply = [value.choices, value.content].some((part) => Array.isArray(part) && part.length > 0);
  if (hasReply || value.object === "response") return false;
  return Boolean(value.error) || value.type === "error" || value.object === "error";
}

/** The fields under which servers put their words, or an object that holds them. */
const WORDS = ["error", "errors", "message", "Message", "msg", "detail", "error_description", "metadata", "raw"];
const CODES = ["type", "code", "status", "error_code"];
/** More than any message needs. It bounds the work on a large page. */
const MAX_TEXT = 20_000;

export function readServerError(body: unknown): ServerError {
  const words = new Set<string>();
  const codes = new Set<string>();
  let status: number | undefined;
  const read = (value: unknown, depth: number): void => {
    if (depth > 8) return;
    if (typeof value === "string") {
      // A gateway may quote the JSON of the server behind it.
      const inner = parseJson(value);
      if (typeof inner === "object") read(inner, depth + 1);
      else words.add(plainText(value.slice(0, MAX_TEXT)));
    } else if (Array.isArray(value)) for (const item of value.slice(0, 10)) read(item, depth + 1);
    else if (isObject(value)) {
      for (const code of [...CODES.map((field) => value[field]), isObject(value.details) && value.details.error_code]) {
        if (/^[45]\d\d$/.test(String(code))) status ??= Number(code);
        else if (typeof code === "string" && code && code !== "error") codes.add(code.slice(0, 100));
      }
      // A validation error names the field apart from its message.
      if (Array.isArray(value.loc)) words.add(value.loc.join("."));
      for (const field of WORDS) read(value[field], depth + 1);
    }
  };
  read(body, 0);
  words.delete("");
  const whole = typeof body === "string" ? body : (JSON.stringify(body) ?? "");
  return { words: ([...words].join(": ") || whole.trim()).slice(0, MAX_TEXT), codes: [...codes], status };
}

function plainText(text: string): string {
  const isPage = /^\s*<(!doctype|html|head|body|h1|\?xml)/i.test(text);
  const visible = isPage ? text.replace(/<(script|style)\b.*?(<\/\1>|$)|<[^<>]*>/gis, " ") : text;
  return visible.replace(/\s+/g, " ").trim();
}
