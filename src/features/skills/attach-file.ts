// What `@path` adds to the user's input.
import { extname, resolve } from "node:path";
import * as v from "valibot";
import { describeError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { FileMention, SkillThreadRequests } from "../../protocol/extensions/skills.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { Handlers } from "../../protocol/requester.ts";

const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;
const MAX_FILE_BYTES = 5_000_000;
const MAX_ATTACHED_LENGTH = 40_000;

export function attachFileHandler(
  context: FeatureContext,
): Handlers<SkillThreadRequests, unknown>["attachFile"] {
  return {
    params: v.object({ name: v.string(), lines: v.optional(v.tuple([v.number(), v.number()])) }),
    run: (mention) =>
      attach(mention, context).catch((error: unknown) => {
        context.report.warn(`@${mention.name} is not attached. ${describeError(error)}.`);
        return [];
      }),
  };
}

async function attach(mention: FileMention, { sites: [site] }: FeatureContext): Promise<UserInput[]> {
  const { files } = site.environment;
  const folder = (await files.locate(site.config.cwd)).target;
  const path = (await files.locate(resolve(folder, mention.name))).target;
  // A link in the workspace must not send a file from outside it.
  if (!isInside(path, folder) || (await files.isFolder(path))) return [];
  const file = await files.read(path, site.confinement);
  if (!file || file.bytes.length > MAX_FILE_BYTES) return [];
  return IMAGE_NAME.test(path) ? [imageOf(path, file.bytes)] : textOf(mention, file.bytes.toString());
}

function imageOf(path: string, bytes: Buffer): UserInput {
  const format = extname(path).slice(1).toLowerCase().replace("jpg", "jpeg");
  return { type: "image", url: `data:image/${format};base64,${bytes.toString("base64")}` };
}

function textOf({ name, lines }: FileMention, whole: string): UserInput[] {
  const [first = 1, last] = lines ?? [];
  const from = Math.max(1, first);
  const chosen = whole.split("\n").slice(from - 1, last);
  const text = chosen.join("\n");
  if (text.length > MAX_ATTACHED_LENGTH || text.includes("\0")) return [];
  const label = JSON.stringify(lines ? `${name}:${from}-${last}` : name);
  const framed = text.replaceAll("</attached_file", "<\\/attached_file");
  return [{ type: "text", text: `<attached_file name=${label}>\n${framed}\n</attached_file>` }];
}
