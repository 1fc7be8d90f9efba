// Fetches one package that somebody else wrote. None of its scripts runs, and no dependency is installed.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import * as v from "valibot";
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

/** npm takes an address on one of these for a repository. */
const GIT_HOST = /^(www\.)?((gist\.)?github\.com|gitlab\.com|bitbucket\.org|git\.sr\.ht)$/;
const OPTIONS = [
  "--json",
  "--ignore-scripts",
  "--no-update-notifier",
  "--loglevel=error",
  "--fetch-retries=0",
  "--cache=cache",
  "--pack-destination=.",
];

const ReleaseSchema = v.object({
  version: v.string(),
  dist: v.object({ tarball: v.string(), integrity: v.optional(v.string(), "") }),
});
const Releases = v.pipe(v.string(), v.parseJson(), v.union([v.array(ReleaseSchema), ReleaseSchema]));

type Release = v.InferOutput<typeof ReleaseSchema>;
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
    const npm = (command: string, ...operands: string[]): Promise<string> =>
      runIn(scratch, {
        program: "npm",
        args: [command, ...OPTIONS, ...registry, "--", ...operands],
        env: passedOn(config, PASSED_ON),
        explain: (cause) =>
          `Cannot fetch ${wanted}: ${cause}\nCheck its name and version, and that npm can reach it.`,
      });
    // Given the name, npm would follow the registry to a folder or to git, and run the `prepare` script there.
    const release = newestOf(await npm("view", wanted, "version", "dist"), wanted);
    await npm("pack", archiveAddress(release, wanted));
    return use(await unpack(scratch, release, wanted));
  });
}

/** npm lists one release, or for a range each that fits. */
function newestOf(listing: string, wanted: string): Release {
  const parsed = v.safeParse(Releases, listing);
  const byVersion = (a: Release, b: Release): number =>
    a.version.localeCompare(b.version, "en", { numeric: true });
  const newest = parsed.success ? [parsed.output].flat().sort(byVersion).at(-1) : undefined;
  if (newest) return newest;
  throw new TiroError(
    `Cannot fetch ${wanted}: its registry has no such version. Tell its marketplace's owner.`,
  );
}

function archiveAddress({ dist }: Release, wanted: string): string {
  const url = safeUrl(dist.tarball);
  if (url && !GIT_HOST.test(url.hostname)) return url.href;
  throw new TiroError(
    `Cannot fetch ${wanted}: its registry names no plain https archive. Tell its marketplace's owner.`,
  );
}

function safeUrl(written: string): URL | undefined {
  const url = httpUrl(written);
  if (!url || url.username || url.password) return undefined;
  return url.protocol === "https:" || LOOPBACK_HOST.test(url.hostname) ? url : undefined;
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
  const url = safeUrl(registry);
  if (url) return [`--registry=${url.href}`];
  throw new TiroError("A registry must be an https URL without credentials. Leave those to your .npmrc.");
}

async function unpack(scratch: Scratch, release: Release, wanted: string): Promise<string> {
  const explain = (cause: string): string => `Cannot unpack ${wanted}: ${cause}. Tell its author.`;
  const name = (await readdir(scratch.folder)).find((entry) => entry.endsWith(".tgz"));
  if (name === undefined) throw new TiroError(explain("npm gave no archive"));
  const archive = join(scratch.folder, name);
  await checkArchive(archive, release).catch((error: unknown) => {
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

/** A small archive can unpack to any size. And given an address, npm compares nothing with the registry's hash. */
async function checkArchive(archive: string, { dist }: Release): Promise<void> {
  const hash = createHash("sha512");
  const packed = createReadStream(archive).on("data", (chunk) => hash.update(chunk));
  await pipeline(packed, createGunzip(), async (chunks: AsyncIterable<Buffer>) => {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > MAX_PLUGIN_BYTES) throw new Error("it is over 1 GiB");
    }
  });
  if (dist.integrity.includes("sha512-") && !dist.integrity.includes(`sha512-${hash.digest("base64")}`))
    throw new Error("it does not match its registry's hash");
}
