// What passes between the main thread and a worker. Values cross as JSON text.
import type { Limits } from "./limits.ts";

export interface WorkerSetup {
  readonly wasm: object;
  readonly limits: Limits;
}

export type ToWorker =
  /** `tools` is the JSON of each tool's name and description. */
  | {
      readonly type: "run";
      readonly source: string;
      readonly tools: string;
      readonly stored: ReadonlyMap<string, string>;
    }
  | { readonly type: "result"; readonly id: number; readonly isError: boolean; readonly json: string };

export type CellEnd =
  /** `rejections` are those that nothing handled. */
  | { readonly status: "completed"; readonly rejections?: readonly string[] }
  | { readonly status: "terminated" }
  /** `isOverLimit` tells Tiro's ruling from the script's own error. */
  | { readonly status: "failed"; readonly error: string; readonly isOverLimit?: true };

export interface CallMessage {
  readonly type: "call";
  readonly id: number;
  readonly name: string;
  /** Whether `input` is free-form text, as opposed to JSON. */
  readonly isText: boolean;
  readonly input: string;
}

export type FromWorker =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "notify"; readonly text: string }
  | { readonly type: "image"; readonly url: string }
  | { readonly type: "audio"; readonly url: string }
  | { readonly type: "yield" }
  | CallMessage
  | {
      readonly type: "ended";
      readonly end: CellEnd;
      /** What the cell has stored. A worker that was stopped from outside gives nothing. */
      readonly written?: ReadonlyMap<string, string>;
      readonly isReusable: boolean;
    };

export function overLimit(error: string): CellEnd {
  return { status: "failed", error, isOverLimit: true };
}
