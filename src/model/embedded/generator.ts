// Answers prompts with a loaded model. It runs in the model's own process.
import { NO_USAGE } from "../../protocol/usage.ts";
import type { Chat, ChatResponse, Functions, GenerateOptions } from "./llama.ts";
import type { Prompt, Report } from "./messages.ts";

/** A prompt that leaves less room than this for the reply counts as too long. */
const LEAST_REPLY_TOKENS = 256;
const MOST_REPLY_TOKENS = 8192;
/** Left free, since the library silently drops history once the context is full. */
const SPARE_TOKENS = 64;
/** A long prompt is read in pieces of this size, and can be given up between them. */
const PIECE_TOKENS = 256;
/** After a call the library forces another, unless the model closes it with exactly the expected tokens. */
const MOST_CALLS = 1;
/** Greedy decoding makes models that reason go round in circles. */
const THINKING_TEMPERATURE = 0.6;

type Send = (report: Report) => void;

export class Generator {
  readonly #chat: Chat;
  #documented: Functions = {};

  constructor(chat: Chat) {
    this.#chat = chat;
    // The library would describe the tools by the schemas of their grammars, and not at all beside an output
    // schema. This keeps their description whole, and the evaluated prefix the same.
    const { chatWrapper } = chat;
    const render = chatWrapper.generateContextState.bind(chatWrapper);
    chatWrapper.generateContextState = (options) =>
      render({ ...options, availableFunctions: this.#documented });
  }

  /** One prompt at a time. The last report is `finished` or `overflow`. */
  async answer(prompt: Prompt, send: Send, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { chatWrapper, context, model, sequence } = this.#chat;
    this.#documented = prompt.documented;
    const { contextText } = chatWrapper.generateContextState({ chatHistory: prompt.history });
    const tokens = contextText.tokenize(model.tokenizer);
    const room = context.contextSize - tokens.length - SPARE_TOKENS;
    if (room < LEAST_REPLY_TOKENS) return send({ type: "overflow", promptTokens: tokens.length });

    const cachedInputTokens = sequence.compareContextTokens(tokens).firstDifferentIndex;
    if (tokens.length - cachedInputTokens > PIECE_TOKENS) await this.#read(tokens, signal);

    const outputBefore = sequence.tokenMeter.usedOutputTokens;
    let reasoningOutputTokens = 0;
    const { functionCalls = [], metadata } = await this.#respond(prompt, {
      signal,
      maxTokens: Math.min(room, MOST_REPLY_TOKENS),
      temperature: chatWrapper.settings.segments?.thought ? THINKING_TEMPERATURE : 0,
      // Code repeats itself, and an edit must repeat the file.
      repeatPenalty: false,
      onResponseChunk({ segmentType, text, tokens: chunkTokens }) {
        if (segmentType === "thought") reasoningOutputTokens += chunkTokens.length;
        if (text) send({ type: segmentType === "thought" ? "thought" : "text", delta: text });
      },
    });
    const outputTokens = sequence.tokenMeter.usedOutputTokens - outputBefore;
    send({
      type: "finished",
      calls: functionCalls.map((call) => ({
        name: call.functionName,
        arguments: JSON.stringify(call.params ?? {}),
      })),
      wasCut: metadata.stopReason === "maxTokens",
      usage: {
        ...NO_USAGE,
        inputTokens: tokens.length,
        cachedInputTokens,
        outputTokens,
        reasoningOutputTokens,
      },
    });
  }

  /** Evaluates all but the prompt's end, keeping what the last step has evaluated. */
  async #read(tokens: number[], signal: AbortSignal): Promise<void> {
    const { sequence } = this.#chat;
    await sequence.adaptStateToTokens(tokens, false);
    for (let start = sequence.nextTokenIndex; start + PIECE_TOKENS < tokens.length; start += PIECE_TOKENS) {
      signal.throwIfAborted();
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + PIECE_TOKENS));
    }
  }

  async #respond(
    { history, callable, outputSchema }: Prompt,
    options: GenerateOptions,
  ): Promise<ChatResponse> {
    const chat = this.#chat;
    const hasTools = Object.keys(callable).length > 0;
    const tools = hasTools ? { functions: callable, maxParallelFunctionCalls: MOST_CALLS } : {};
    if (!outputSchema) return chat.generateResponse(history, { ...options, ...tools });

    // The library takes tools or a grammar. A reply that calls no tool is final, and is made anew by the grammar.
    if (hasTools) {
      const draft = await chat.generateResponse(history, { ...options, ...tools, onResponseChunk() {} });
      if (draft.functionCalls?.length) return draft;
    }
    const grammar = await chat.model.llama.createGrammarForJsonSchema(outputSchema);
    return chat.generateResponse(history, { ...options, grammar });
  }
}
