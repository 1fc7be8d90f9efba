// What Tiro and the process that runs the model say to each other.
import type { TokenUsage } from "../../protocol/usage.ts";
import type { JsonSchema } from "../model.ts";
import type { ChatItem, Functions } from "./llama.ts";

export interface LoadSettings {
  readonly runtime: string;
  readonly weights: string;
  readonly contextWindow: number | undefined;
}

export interface Prompt {
  readonly history: readonly ChatItem[];
  /** The tools as the model reads of them. */
  readonly documented: Functions;
  /** The same tools, with the schemas that the grammar for their arguments is made from. */
  readonly callable: Functions;
  readonly outputSchema: JsonSchema | undefined;
}

export type Command =
  | { readonly type: "generate"; readonly id: number; readonly prompt: Prompt }
  | { readonly type: "abort"; readonly id: number };

export type Report =
  | { readonly type: "loaded"; readonly contextWindow: number }
  | { readonly type: "text" | "thought"; readonly delta: string }
  | {
      readonly type: "finished";
      readonly calls: readonly { readonly name: string; readonly arguments: string }[];
      readonly wasCut: boolean;
      readonly usage: TokenUsage;
    }
  | { readonly type: "overflow"; readonly promptTokens: number }
  | { readonly type: "failed"; readonly words: string };

/** The id of the reports about loading. Requests count up from it. */
export const LOAD_ID = 0;

export interface Envelope {
  readonly id: number;
  readonly report: Report;
}
