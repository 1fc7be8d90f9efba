// What passes between a connection and its users, who must not load the SDK.
import { TiroError } from "../../base/errors.ts";

type Fields = Readonly<Record<string, unknown>>;

export interface Question {
  readonly message: string;
  readonly requestedSchema?: Fields;
  readonly url?: string;
}

export interface Answer {
  readonly action: "accept" | "decline" | "cancel";
  readonly content?: Fields;
}

export interface Caller {
  readonly signal: AbortSignal;
  onProgress?(message: string): void;
  elicit?(question: Question, withdrawn: AbortSignal): Promise<Answer>;
}

export type ResourceKind = "resources" | "resourceTemplates";

export interface ResourcePage {
  readonly entries: readonly Fields[];
  readonly nextCursor?: string;
}

/** The server did not act on the request, so it is safe to send again in a new session. */
export class SessionLost extends TiroError {}
