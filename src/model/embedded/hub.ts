// Weights from Hugging Face: which files a name means, and fetching them into Tiro's home.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import { httpUrl } from "../../base/urls.ts";
import { explain, Fault } from "../fault.ts";
import { type Download, download } from "./download.ts";
import { get, networkFault, type Source } from "./get.ts";
import { pickWeights } from "./gguf-names.ts";
import { withFolderLock } from "./lock.ts";
import type { Setup } from "./setup.ts";

const DEFAULT_ENDPOINT = "https://huggingface.co";
const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?::(\w[\w.-]*))?$/;
/** A file's name comes from the server, and goes into a path and onto the terminal. */
const PLAIN_PATH = /^(\w[\w.+-]*\/)*\w[\w.+-]*$/;

const Listing = v.pipe(
  v.string(),
  v.parseJson(),
  v.array(
    v.object({
      path: v.string(),
      lfs: v.nullish(
        v.object({
          oid: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)),
          size: v.pipe(v.number(), v.safeInteger(), v.minValue(1)),
        }),
      ),
    }),
  ),
);

export interface HubName {
  readonly repository: string;
  readonly quantisation: string | undefined;
}

export interface Weights {
  /** The file to load. Any other shards lie beside it. */
  readonly path: string;
  /** Empty when everything is there. */
  readonly downloads: readonly Download[];
}

export function parseHubName(name: string): HubName | undefined {
  const [, repository, quantisation] = HUB_NAME.exec(name) ?? [];
  return repository === undefined ? undefined : { repository, quantisation };
}

/** Asks the server only if the weights are not in Tiro's home yet. */
export async function locateWeights({ repository, quantisation }: HubName, setup: Setup): Promise<Weights> {
  const folder = join(setup.home, "models", repository);
  const [stored] = pickWeights(existsSync(folder) ? readdirSync(folder) : [], quantisation);
  if (stored) return { path: join(folder, stored), downloads: [] };

  const files = await listFiles(repository, setup);
  const picked = pickWeights([...files.keys()], quantisation);
  const downloads = picked.flatMap((path) => {
    const file = files.get(path);
    const source = hubSource(`${repository}/resolve/main/${path}`, setup);
    return file ? [{ ...source, ...file, path: join(folder, basename(path)) }] : [];
  });
  if (downloads[0]) return { path: downloads[0].path, downloads };
  throw nothingToPick(repository, quantisation, [...files.keys()]);
}

export async function fetchWeights({ path, downloads }: Weights, setup: Setup): Promise<void> {
  if (downloads.length === 0) return;
  await withFolderLock(makePrivateFolder(join(path, "..")), setup, async () => {
    for (const file of downloads) await explained(file, setup, () => download(file, setup));
  });
}

function hubSource(path: string, { env }: Setup): Source {
  const endpoint = (env.HF_ENDPOINT || DEFAULT_ENDPOINT).replace(/\/+$/, "");
  const url = httpUrl(`${endpoint}/${path}`);
  if (!url) throw new TiroError(`HF_ENDPOINT is not an HTTP URL. Set it to one such as ${DEFAULT_ENDPOINT}.`);
  return { url, token: env.HF_TOKEN?.trim() || undefined };
}

/** The large files of a repository, by path. */
function listFiles(repository: string, setup: Setup): Promise<Map<string, { size: number; sha256: string }>> {
  const source = hubSource(`api/models/${repository}/tree/main?recursive=true`, setup);
  return explained(source, setup, async () => {
    const body = await text(await get(source, {}, setup)).catch((error) => {
      throw networkFault(error);
    });
    const { success, output: entries } = v.safeParse(Listing, body);
    if (!success) {
      const details = {
        what: "got no list of files",
        words: body,
        advice: "Check HF_ENDPOINT and your proxy.",
      };
      throw new Fault({ kind: "rejected" }, details);
    }
    return new Map(
      entries.flatMap(({ path, lfs }) =>
        lfs && PLAIN_PATH.test(path) ? [[path, { size: lfs.size, sha256: lfs.oid }]] : [],
      ),
    );
  });
}

async function explained<T>({ url, token }: Source, setup: Setup, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    setup.signal.throwIfAborted();
    throw error instanceof Fault ? explain(error, url.origin + url.pathname, token ? [token] : []) : error;
  }
}

function nothingToPick(repository: string, quantisation: string | undefined, paths: string[]): TiroError {
  const names = paths.filter((path) => path.endsWith(".gguf")).map((path) => basename(path));
  if (names.length === 0) {
    return new TiroError(
      `${repository} has no GGUF file. Name a repository that has, such as one ending in -GGUF.`,
    );
  }
  return new TiroError(
    `${repository} has no ${quantisation ?? "usual"} weights. It has ${printableLine(names.join(", "))}. ` +
      `Name one by the end of its name, as in ${repository}:Q8_0.`,
  );
}
