// GGUF files are named MODEL-QUANTISATION.gguf, or MODEL-QUANTISATION-00001-of-00003.gguf when split.
import { basename } from "node:path";

/** When the user names none: the best trade of quality for size first. */
const USUAL_QUANTISATIONS = ["Q4_K_M", "MXFP4", "Q4_K_S", "Q4_0", "Q5_K_M", "Q6_K", "Q8_0"];
const ENDING = /(?:-\d{5}-of-(\d{5}))?\.gguf$/i;

/** A file's name without its folder, shard number and extension. */
export function modelNameOf(path: string): string {
  return basename(path).replace(ENDING, "");
}

/** All shards of one model, in order. Empty if `paths` holds no whole model of that quantisation. */
export function pickWeights(paths: readonly string[], quantisation: string | undefined): string[] {
  const models = wholeModels(paths);
  for (const wanted of quantisation === undefined ? USUAL_QUANTISATIONS : [quantisation]) {
    const match = models.find(([first = ""]) => hasQuantisation(modelNameOf(first), wanted));
    if (match) return match;
  }
  return quantisation === undefined && models.length === 1 ? models.flat() : [];
}

/** Shorter names first, so that a plain quantisation wins over a variant of it. */
function wholeModels(paths: readonly string[]): string[][] {
  const shardsByModel = new Map<string, string[]>();
  for (const path of [...paths].sort()) {
    // An mmproj file holds a model's image encoder.
    if (!ENDING.test(path) || /mmproj/i.test(path)) continue;
    const model = path.replace(ENDING, "");
    shardsByModel.set(model, [...(shardsByModel.get(model) ?? []), path]);
  }
  return [...shardsByModel]
    .sort(([a], [b]) => basename(a).length - basename(b).length)
    .map(([, shards]) => shards)
    .filter((shards) => shards.length === Number(ENDING.exec(shards[0] ?? "")?.[1] ?? 1));
}

function hasQuantisation(name: string, quantisation: string): boolean {
  const ending = quantisation.toLowerCase();
  return ["-", ".", "_"].some((separator) => `-${name}`.toLowerCase().endsWith(separator + ending));
}
