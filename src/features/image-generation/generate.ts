// Asks the provider's Images API for one image, and keeps it in Tiro's home.
import { join, resolve } from "node:path";
import * as v from "valibot";
import { uuidV7 } from "../../base/ids.ts";
import { homeWriteError, writePrivateFile } from "../../base/private-files.ts";
import { imagePart, prepareImage } from "../../context/images/prepare-image.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import { imageUrls } from "../../model/usage.ts";
import { type ToolContext, ToolError, type ToolResult } from "../../tools/tool.ts";
import type { Input } from "./input.ts";

const OPTIONS = { model: "gpt-image-2", background: "auto", quality: "auto", size: "auto" };
const Answer = v.object({ data: v.looseTuple([v.object({ b64_json: v.pipe(v.string(), v.nonEmpty()) })]) });

interface Order {
  readonly input: Input;
  readonly callId: string;
  readonly context: FeatureContext;
  readonly toolContext: ToolContext;
  readonly signal: AbortSignal;
}

export async function generateImage(order: Order): Promise<ToolResult> {
  const { report } = order.toolContext;
  const references = await referencesOf(order);
  const item = { type: "imageGeneration", id: order.callId, prompt: order.input.prompt } as const;
  report.emit({ type: "itemStarted", item: { ...item, status: "inProgress", savedPath: null } });
  let savedPath: string | null = null;
  try {
    const bytes = await requestImage(order, references);
    savedPath = save(bytes, order.context);
    return await resultOf(bytes, savedPath, order);
  } finally {
    report.emit({
      type: "itemCompleted",
      item: { ...item, status: savedPath ? "completed" : "failed", savedPath },
    });
  }
}

async function referencesOf(order: Order): Promise<string[]> {
  const { referenced_image_paths: paths = [], num_last_images_to_include: count } = order.input;
  if (count !== undefined && paths.length > 0)
    throw new ToolError("Give referenced_image_paths or num_last_images_to_include, not both.");
  if (count !== undefined) {
    const urls = imageUrls(order.context.history());
    if (urls.length < count) throw new ToolError(`The conversation has ${urls.length} images, not ${count}.`);
    return urls.slice(-count);
  }
  const urls: string[] = [];
  for (const path of paths) urls.push(await readReference(resolve(order.toolContext.cwd, path), order));
  return urls;
}

async function readReference(path: string, { toolContext, signal }: Order): Promise<string> {
  const file = await toolContext.environment.files.read(path, toolContext.confinement);
  if (!file) throw new ToolError(`There is no image at ${path}.`);
  const image = await prepareImage(file.bytes, path, signal);
  if (image.ruling) toolContext.report.decide(image.ruling);
  if (image.url === undefined) throw new ToolError(`Cannot use ${path}: ${image.ruling.reason}.`);
  return image.url;
}

async function requestImage(
  { input, context, signal }: Order,
  references: readonly string[],
): Promise<Buffer> {
  const images = references.length > 0 ? references.map((image_url) => ({ image_url })) : undefined;
  const body = { prompt: input.prompt, ...OPTIONS, images };
  const model = await context.openModel(context.config.model);
  try {
    const answer = await model.post?.(images ? "images/edits" : "images/generations", body, signal);
    if (!v.is(Answer, answer)) throw new ToolError("The provider answered with no image.");
    return Buffer.from(answer.data[0].b64_json, "base64");
  } finally {
    model.close();
  }
}

function save(bytes: Buffer, { config, threadId }: FeatureContext): string {
  const path = join(config.homes.tiro, "generated_images", threadId, `${uuidV7()}.png`);
  try {
    writePrivateFile(path, bytes);
  } catch (error) {
    throw homeWriteError(path, error);
  }
  return path;
}

async function resultOf(bytes: Buffer, path: string, { toolContext, signal }: Order): Promise<ToolResult> {
  const image = await prepareImage(bytes, path, signal);
  if (image.ruling) toolContext.report.decide(image.ruling);
  const hint = [`The image is saved at ${path}.`, image.note].filter(Boolean).join(" ");
  return {
    output: [...(image.url ? [imagePart(image.url)] : []), { type: "input_text", text: hint }],
    value: { image_url: image.url, output_hint: hint },
  };
}
