// One side of Claude Code's setup, the user's or a project's, and the folder of Tiro's that takes its place.
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { describeError, TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../../base/private-files.ts";
import type { Config } from "../../config/config.ts";
import { CONFIG_FILE, isFolder, resolveUserPath, userFolder } from "../../config/homes.ts";
import { isTable, type KeyPath, parseToml, readUserFile, type Table, valueAt } from "../../config/toml.ts";
import { writeSettings } from "../../config/write-settings.ts";
import type { ImportEntry } from "../../protocol/extensions/import.ts";

const MAX_FILES = 500;
const MAX_DEPTH = 3;

export interface Offer {
  readonly entry: ImportEntry;
  /** Gives the id of the thread that it has made, if any. */
  write(): Promise<string | undefined>;
}

type About = Pick<ImportEntry, "kind" | "name" | "source" | "detail" | "cwd">;

export class Place {
  readonly offers: Offer[] = [];
  readonly notes = new Set<string>();
  readonly config: Config;
  readonly project: string | null;
  /** Claude Code's folder, and Tiro's. */
  readonly from: string;
  readonly to: string;
  /** Claude Code's private file, with the user's servers and those of each project. */
  readonly stateFile: string;

  constructor(config: Config, project: string | null) {
    const { env } = config.options;
    const moved = env.CLAUDE_CONFIG_DIR && resolveUserPath(env.CLAUDE_CONFIG_DIR, ".", env);
    this.config = config;
    this.project = project;
    this.from = project ? join(project, ".claude") : moved || join(userFolder(env), ".claude");
    this.to = project ? join(project, ".tiro") : config.homes.tiro;
    this.stateFile = join(moved || userFolder(env), ".claude.json");
  }

  /** What cannot be read becomes a note, and stops nothing else. */
  attempt(subject: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.leaveOut(subject, describeError(error));
    }
  }

  leaveOut(subject: string, reason: string): void {
    this.notes.add(`${subject} is left out: ${reason.replace(/\.$/, "")}.`);
  }

  read(file: string): string | undefined {
    return readUserFile(file === this.stateFile ? file : this.#unlinked(file));
  }

  readJson(file: string): Table {
    let table: Table = {};
    this.attempt(file, () => {
      table = parseObject(this.read(file)?.trim() || "{}");
    });
    return table;
  }

  /** The Markdown files below one of Claude Code's folders, relative to it. */
  markdownIn(name: string, below = "", depth = MAX_DEPTH): string[] {
    const folder = join(this.from, name, below);
    if (depth === 0 || !isFolder(folder)) return [];
    const names = readdirSync(this.#unlinked(folder)).sort();
    if (names.length > MAX_FILES) throw new TiroError(`${folder} has more than ${MAX_FILES} entries`);
    const paths = names.map((each) => join(below, each));
    return paths.flatMap((path) => (path.endsWith(".md") ? path : this.markdownIn(name, path, depth - 1)));
  }

  offer(about: About, target: string, content: unknown, write: Offer["write"]): void {
    const namesake = this.offers.find(({ entry }) => entry.kind === about.kind && entry.name === about.name);
    if (namesake) {
      this.leaveOut(about.source, `${namesake.entry.source} has the same name, ${about.name}`);
      return;
    }
    const digest = createHash("sha256").update(JSON.stringify(content)).digest("hex");
    this.offers.push({ entry: { ...about, project: this.project, target, digest }, write });
  }

  /** Nothing is offered if the file exists. */
  offerFile(about: About, path: string, text: string): void {
    const target = this.#unlinked(join(this.to, path));
    if (lstatSync(target, { throwIfNoEntry: false })) return;
    this.offer(about, target, text, async () => {
      makePrivateFolder(dirname(this.#unlinked(target)));
      return void writeFileSync(target, text, { flag: "wx", mode: PRIVATE_FILE });
    });
  }

  /** Nothing is offered if the key is set. */
  offerSetting(about: About, path: KeyPath, value: unknown): void {
    const target = this.#unlinked(join(this.to, CONFIG_FILE));
    // A project's file is no layer of the config until the user has confirmed it.
    const written = parseToml(readUserFile(target) ?? "", target);
    const layers = this.config.layers.filter(({ kind }) => this.project || kind !== "project");
    // The hooks of all layers add up, so only the file's own are in the way.
    const tables = about.kind === "hook" ? [written] : [written, ...layers.map(({ table }) => table)];
    const present = tables.map((table) => valueAt(table, path)).find((each) => each !== undefined);
    if (present !== undefined) {
      if (!isDeepStrictEqual(structuredClone(present), value))
        this.leaveOut(`${about.name} in ${about.source}`, `Tiro already has another ${path.join(".")}`);
      return;
    }
    this.offer(about, target, value, async () => {
      this.#unlinked(target);
      return void (await writeSettings({ ...this.config.homes, tiro: this.to }, [{ path, value }]));
    });
  }

  /** A project's link could bring a private file into the workspace, or send a write out of it. */
  #unlinked(path: string): string {
    if (this.project && realPath(path) !== path) throw new TiroError(`${path} is reached through a link`);
    return path;
  }
}

/** The parser's own message would quote the file, which may hold a token. */
function parseObject(text: string): Table {
  try {
    const parsed: unknown = JSON.parse(text);
    if (isTable(parsed)) return parsed;
  } catch {}
  throw new TiroError("it is not a JSON object");
}

export function entriesAt(table: Table, ...path: KeyPath): [string, unknown][] {
  const value = valueAt(table, path);
  return isTable(value) ? Object.entries(value) : [];
}
