// Fetches one package that somebody else wrote. None of its scripts runs, and no dependency is installed.
import { createReadStream } from "node:fs";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { describeError, TiroError } from "../../base/errors.ts";
import { httpUrl } from "../../base/urls.ts";
import type { Config } from "../../config/config.ts";
import type { PluginSource } from "../../protocol/extensions/plugins.ts";
import { passedOn, runIn, type Scratch, withScratch } from "./fetching.ts";
import { MAX_PLUGIN_BYTES } from "./tree.ts";

const NAME_FORM = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;
/** A version, a range or a tag. With a colon or a slash, npm would fetch from git and run the package's `prepare`. */
const VERSION_FORM = /^[\w^~<>=*][\w^~<>=*.+| -]*$/;
const ARCHIVE_NAME = /\.(tgz|tar|tar\.gz)\s*$/i;
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;
/** What npm needs to reach a registry as the user. */
const PASSED_ON =
  /^(HOME|npm_config_\w+|NPM_TOKEN|NODE_AUTH_TOKEN|NODE_EXTRA_CA_CERTS|(https?|all|no)_proxy)$/i;

type NpmSource = Extract<PluginSource, { type: "npm" }>;

/** Calls `use` with a folder that holds the package's files, and removes that afterwards. */
export async function withPackage<Result>(
  source: NpmSource,
  config: Config,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const [wanted, registry] = [specifierOf(source), registryOptions(source)];
  return withScratch(config, async (scratch) => {
    // It makes this folder npm's project, so that no .npmrc above it counts.
    await writeFile(join(scratch.folder, "package.json"), "{}");
    const options = ["--ignore-scripts", "--no-update-notifier", "--loglevel=error", "--fetch-retries=0"];
    await runIn(scratch, {
      program: "npm",
      args: ["pack", ...options, "--cache=cache", "--pack-destination=.", ...registry, "--", wanted],
      env: passedOn(config, PASSED_ON),
      explain: (cause) =>
        `Cannot fetch ${wanted}: ${cause}\nCheck its name and version, and that npm can reach it.`,
    });
    return use(await unpack(scratch, wanted));
  });
}

function specifierOf({ package: name, version }: NpmSource): string {
  if (!NAME_FORM.test(name) || ARCHIVE_NAME.test(name))
    throw new TiroError(`${JSON.stringify(name)} is not a package's name. Tell its marketplace's owner.`);
  if (version !== null && (!VERSION_FORM.test(version) || ARCHIVE_NAME.test(version)))
    throw new TiroError(
      `${JSON.stringify(version)} is not a version, a range or a tag. Tell its marketplace's owner.`,
    );
  return `${name}@${version ?? "latest"}`;
}

function registryOptions({ registry }: NpmSource): string[] {
  if (registry === null) return [];
  const url = httpUrl(registry);
  if (
    url &&
    !url.username &&
    !url.password &&
    (url.protocol === "https:" || LOOPBACK_HOST.test(url.hostname))
  )
    return [`--registry=${url.href}`];
  throw new TiroError("A registry must be an https URL without credentials. Leave those to your .npmrc.");
}

async function unpack(scratch: Scratch, wanted: string): Promise<string> {
  const explain = (cause: string): string => `Cannot unpack ${wanted}: ${cause}. Tell its author.`;
  const name = (await readdir(scratch.folder)).find((entry) => entry.endsWith(".tgz"));
  if (name === undefined) throw new TiroError(explain("npm gave no archive"));
  const archive = join(scratch.folder, name);
  await checkSize(archive).catch((error: unknown) => {
    throw new TiroError(explain(describeError(error)));
  });
  const folder = join(scratch.folder, "package");
  await mkdir(folder);
  const args = [
    "-xzf",
    archive,
    "-C",
    folder,
    "--strip-components=1",
    "--no-same-owner",
    "--no-same-permissions",
  ];
  await runIn(scratch, { program: "tar", args, explain });
  return folder;
}

/** A small archive can unpack to any size. */
function checkSize(archive: string): Promise<void> {
  return pipeline(createReadStream(archive), createGunzip(), async (chunks: AsyncIterable<Buffer>) => {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > MAX_PLUGIN_BYTES) throw new Error("it is over 1 GiB");
    }
  });
}
