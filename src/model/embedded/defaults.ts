import { TiroError } from "../../base/errors.ts";
import { formatBytes } from "./disk.ts";

const GIB = 2 ** 30;

/**
 * Open models that were trained to call tools, best first. Each leaves room for its context and for the
 * user's own programs. A machine reports a little less memory than it was sold with.
 */
const DEFAULT_MODELS = [
  { leastMemory: 44 * GIB, name: "unsloth/Qwen3.6-35B-A3B-GGUF:Q4_K_M" },
  { leastMemory: 22 * GIB, name: "ggml-org/gpt-oss-20b-GGUF:MXFP4" },
  { leastMemory: 14 * GIB, name: "unsloth/Qwen3.5-9B-GGUF:Q4_K_M" },
  { leastMemory: 6 * GIB, name: "unsloth/Qwen3.5-4B-GGUF:Q4_K_M" },
];

export function defaultModelFor(memoryBytes: number): string {
  const row = DEFAULT_MODELS.find(({ leastMemory }) => memoryBytes >= leastMemory);
  if (row) return row.name;
  throw new TiroError(
    `This machine has ${formatBytes(memoryBytes)} of memory, too little for any of the default models. ` +
      "Name a smaller one after --local, or use a provider.",
  );
}
