import { TiroError } from "../base/errors.ts";
import { describeSetting, type Layer } from "./layer.ts";
import { readUserFile } from "./toml.ts";

/** The text of the file that the setting `key` names, if it names one. */
export function readPromptFile(
  key: string,
  file: string | undefined,
  layers: readonly Layer[],
): string | undefined {
  if (file === undefined) return undefined;
  const text = readUserFile(file)?.trim();
  if (text) return text;
  const fault = text === undefined ? "does not exist" : "is empty";
  throw new TiroError(
    `${describeSetting(layers, [key])} names ${file}, which ${fault}. Write that file, or remove the setting.`,
  );
}
