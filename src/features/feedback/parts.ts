// The parts that a bundle can hold.
import { describeError } from "../../base/errors.ts";
import { type Redact, withoutSecretValues } from "../../base/redact.ts";
import { diagnoseSandbox } from "../../environment/local/diagnose.ts";
import type { FeedbackPart, FeedbackPartName } from "../../protocol/extensions/feedback.ts";
import { fileLines } from "../../store/file-lines.ts";
import type { RolloutFile } from "../../store/rollout-files.ts";
import { parseLine } from "../../store/rollout-reader.ts";
import { readTimeline } from "../../store/timeline.ts";
import type { Scene } from "./scene.ts";

const LEFT_OUT = "[left out]";
const MAX_THREAD_CHARACTERS = 8 * 1024 * 1024;
/** Nobody could read these to check them. */
const OPAQUE_KEYS = ["encrypted_content", "signature", "blob"];
const OPAQUE_VALUE = /^data:[\w/+.-]+;base64,|^[A-Za-z0-9+/=]{2000}/;

/** A part that cannot be read says why in its place. */
export async function collect(scene: Scene, names: readonly FeedbackPartName[]): Promise<FeedbackPart[]> {
  const parts: FeedbackPart[] = [];
  for (const name of names) {
    const file = name === "thread" ? "thread.jsonl" : `${name}.json`;
    const failed = (error: unknown): string => asJson({ error: describeError(error) }, scene.redact);
    const text = await textOf(name, scene).catch(failed);
    if (text !== undefined) parts.push({ name, file, text });
  }
  return parts;
}

/** Each string is redacted by itself, so that the result is still JSON. */
export function asJson(value: unknown, redact: Redact, indent = 2): string {
  const clean = (key: string, inner: unknown): unknown => {
    if (typeof inner === "bigint") return String(inner);
    if (typeof inner === "string")
      return OPAQUE_KEYS.includes(key) || OPAQUE_VALUE.test(inner)
        ? LEFT_OUT
        : redactUnder(key, inner, redact);
    if (typeof inner !== "object" || inner === null || Array.isArray(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).map(([name, child]) => [redact(name), child]));
  };
  return `${JSON.stringify(value, clean, indent)}\n`;
}

/** A value such as a password shows itself to be a secret only beside its key. */
function redactUnder(key: string, value: string, redact: Redact): string {
  const label = `${key}: "`;
  const labelled = redact(label + value);
  return labelled.startsWith(label) ? labelled.slice(label.length) : redact(value);
}

async function textOf(name: FeedbackPartName, scene: Scene): Promise<string | undefined> {
  const { thread, layers, homes, redact } = scene;
  switch (name) {
    case "doctor":
      return asJson({ checks: await checksOf(scene) }, redact);
    case "config": {
      const shown = layers.map(({ kind, source, table }) => ({
        kind,
        source,
        settings: withoutSecretValues(table),
      }));
      return asJson({ layers: shown }, redact);
    }
    case "decisions": {
      // Prompts belong to the thread's own part.
      const parts = thread && readTimeline(homes, thread).parts;
      return parts && asJson({ decisions: parts.flatMap(({ decisions }) => decisions) }, redact);
    }
    case "thread":
      return thread && threadText(thread, redact);
  }
}

async function checksOf({ config, env, installation }: Scene): Promise<object[]> {
  if (typeof config === "string") return [{ name: "config", status: "failed", detail: config }];
  const { provider, slug = "its default model" } = config.model;
  return [
    ...config.warnings.map((detail) => ({ name: "config", status: "warning", detail })),
    {
      name: "model",
      status: provider.auth.type === "missing" ? "warning" : "ok",
      detail: `${provider.id}, ${slug}, on the ${provider.wireApi} wire; key: ${provider.auth.type}`,
    },
    ...(await diagnoseSandbox(config, env, installation)),
  ];
}

/** Of a very long thread, the first line and the end, where the trouble usually is. */
function threadText({ path }: RolloutFile, redact: Redact): string {
  const lines: string[] = [];
  let size = 0;
  let dropped = 0;
  for (const { text } of fileLines(path)) {
    if (text.trim() === "") continue;
    const line = asJson(parseLine(text) ?? { damaged: text }, redact, 0);
    lines.push(line);
    size += line.length;
    for (; size > MAX_THREAD_CHARACTERS && lines.length > 2; dropped++)
      size -= lines.splice(1, 1).join().length;
  }
  if (dropped > 0) lines.splice(1, 0, asJson({ lines_left_out: dropped }, redact, 0));
  return lines.join("");
}
