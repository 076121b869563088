/** A reply that is an error. The fields have the names that they have in the AI SDK's `APICallError`. */
export interface FailedReply {
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  data?: unknown;
  /** Another origin that gave this reply, and so never saw the key. */
  redirectedTo?: string;
}

/** A request that got no reply. */
interface NoReply {
  error: unknown;
  sent: boolean;
}

/**
 * Carries what the transport saw through an SDK to `providerError`. Its message is fixed, because the SDKs replace an
 * error whose message mentions a time-out with one of their own, which has lost the cause.
 */
export class RequestFailure extends Error {
  readonly seen: FailedReply | NoReply;

  constructor(seen: FailedReply | NoReply) {
    super("the request failed");
    this.seen = seen;
  }
}
