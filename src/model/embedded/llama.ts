// The part of node-llama-cpp that Tiro uses. The package is no dependency, so its types are not at hand.
import type { JsonSchema } from "../model.ts";

/** A CommonJS file in the runtime's folder that exports a promise of the package. */
export const LOADER_FILE = "load.cjs";

export type ResponsePart =
  | string
  | { type: "segment"; segmentType: "thought" | "comment"; text: string; ended: boolean }
  | { type: "functionCall"; name: string; params: unknown; result: string; startsNewChunk: boolean };

export type ChatItem =
  { type: "system" | "user"; text: string } | { type: "model"; response: ResponsePart[] };

export type Functions = Readonly<Record<string, { description: string; params: JsonSchema }>>;

export interface ChatWrapper {
  readonly settings: { readonly segments?: { readonly thought?: unknown } };
  generateContextState(options: { chatHistory: readonly ChatItem[]; availableFunctions?: Functions }): {
    contextText: { tokenize(tokenizer: unknown): number[] };
  };
}

export interface Sequence {
  readonly nextTokenIndex: number;
  readonly tokenMeter: { readonly usedOutputTokens: number };
  compareContextTokens(tokens: number[]): { firstDifferentIndex: number };
  adaptStateToTokens(tokens: number[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
}

export interface GenerateOptions {
  readonly signal: AbortSignal;
  readonly maxTokens: number;
  readonly temperature: number;
  readonly repeatPenalty: false;
  readonly functions?: Functions;
  readonly maxParallelFunctionCalls?: number;
  readonly grammar?: unknown;
  onResponseChunk(chunk: { segmentType?: "thought" | "comment"; text: string; tokens: number[] }): void;
}

export interface ChatResponse {
  readonly functionCalls?: readonly { functionName: string; params: unknown }[];
  readonly metadata: { readonly stopReason: string };
}

export interface Chat {
  readonly chatWrapper: ChatWrapper;
  readonly sequence: Sequence;
  readonly context: { readonly contextSize: number };
  readonly model: {
    readonly tokenizer: unknown;
    readonly llama: { createGrammarForJsonSchema(schema: JsonSchema): Promise<unknown> };
  };
  generateResponse(history: readonly ChatItem[], options: GenerateOptions): Promise<ChatResponse>;
}

interface LoadedModel {
  readonly trainContextSize: number;
  createContext(options: {
    contextSize: number | { min: number; max: number };
  }): Promise<{ getSequence(): Sequence }>;
}

export interface Library {
  getLlama(options: {
    gpu: "auto" | false;
    build: "never";
    skipDownload: true;
    progressLogs: false;
    logLevel: "error";
    logger(level: string, message: string): void;
  }): Promise<{
    maxThreads: number;
    readonly cpuMathCores: number;
    loadModel(options: { modelPath: string }): Promise<LoadedModel>;
  }>;
  LlamaChat: new (options: { contextSequence: Sequence }) => Chat;
}
