// For a front end that would rather have the catalog's default than a model that the catalog lacks.
import type { Config, ProcessEnv } from "../config/config.ts";
import { loadConfig } from "../config/load-config.ts";
import { defaultEntry } from "../model/catalog/catalog.ts";
import { readOwnModels } from "../model/catalog/own-models.ts";
import type { Recorder } from "./recorder.ts";

/** Only the user's or the provider's own catalog says which models there are. The built-in one lags behind. */
export async function withListedModel(config: Config, env: ProcessEnv): Promise<Config> {
  const { model } = config;
  if (model.embedded || model.slug === undefined) return config;
  const { models } = await readOwnModels(model, env);
  const usual = defaultEntry(models);
  if (!usual || models.some(({ slug }) => slug === model.slug)) return config;
  // Requirements can tie permissions to a model.
  const { options } = config;
  const read = loadConfig({ ...options, flags: { ...options.flags, model: usual.slug } });
  return { ...read, model: { ...model, slug: usual.slug } };
}

export function noteReplacement(asked: Config, used: Config, recorder: Recorder): void {
  const subject = used.model.slug;
  if (subject === undefined || subject === asked.model.slug) return;
  const reason = `the catalog has no model "${asked.model.slug}"`;
  recorder.decide({ kind: "model", by: "code", outcome: "replaced", subject, reason });
  recorder.warn(`This thread runs on ${subject}, because ${reason}.`);
}
