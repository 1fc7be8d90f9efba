// Stands in for node-llama-cpp. A token is a character, and the "weights" are a JSON list of replies.
const fs = require("node:fs");

class Sequence {
  tokens = [];
  tokenMeter = { usedOutputTokens: 0 };

  get nextTokenIndex() {
    return this.tokens.length;
  }

  compareContextTokens(tokens) {
    const index = this.tokens.findIndex((token, place) => token !== tokens[place]);
    return { firstDifferentIndex: index === -1 ? this.tokens.length : index };
  }

  async adaptStateToTokens(tokens) {
    this.tokens.length = this.compareContextTokens(tokens).firstDifferentIndex;
  }

  async evaluateWithoutGeneratingNewTokens(tokens) {
    this.tokens.push(...tokens);
  }
}

class LlamaChat {
  model = { llama: { createGrammarForJsonSchema: async (schema) => schema } };
  chatWrapper = {
    settings: {},
    generateContextState: ({ chatHistory }) => ({
      contextText: { tokenize: () => [...JSON.stringify(chatHistory)] },
    }),
  };

  constructor({ contextSequence }) {
    this.sequence = contextSequence;
    this.context = contextSequence.context;
  }

  async generateResponse(history, options) {
    const { modelPath, replies } = this.context;
    const record = { pid: process.pid, env: process.env, history, ...options };
    fs.appendFileSync(`${modelPath}.log`, `${JSON.stringify(record)}\n`);
    const { chunks = [], functionCalls, stopReason = "eogToken", next } = replies.shift();
    for (const chunk of chunks) {
      this.sequence.tokenMeter.usedOutputTokens += chunk.text.length;
      options.onResponseChunk({ ...chunk, tokens: [...chunk.text] });
    }
    if (next === "crash") process.kill(process.pid, "SIGKILL");
    if (next === "hang") {
      const busy = setInterval(() => {}, 1000);
      await new Promise((resolve) => options.signal.addEventListener("abort", resolve));
      clearInterval(busy);
      throw options.signal.reason;
    }
    return { functionCalls, metadata: { stopReason } };
  }
}

async function loadModel({ modelPath }) {
  const replies = JSON.parse(fs.readFileSync(modelPath, "utf8").replace(/^GGUF/, ""));
  return {
    trainContextSize: 100_000,
    async createContext({ contextSize }) {
      const context = { modelPath, replies, contextSize: contextSize.max ?? contextSize };
      return { getSequence: () => Object.assign(new Sequence(), { context }) };
    },
  };
}

module.exports = { LlamaChat, getLlama: async () => ({ cpuMathCores: 1, loadModel }) };
