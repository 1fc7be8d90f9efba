// What the user has said about threads, kept apart from the rollouts: Codex's are never written, and open ones are locked.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { describeError, isMissing, TiroError } from "../base/errors.ts";
import { writePrivateFile } from "../base/private-files.ts";
import { MAX_FILE_MIB, readLimited } from "../base/read-limited.ts";
import type { Homes } from "../config/config.ts";
import { liesInArchive, namesIn, type RolloutFile } from "./rollout-files.ts";

const LABEL_FORMAT = 1;
const STANDINGS = ["active", "archived", "deleted"] as const;

export type Standing = (typeof STANDINGS)[number];
type LabelKind = "name" | "standing";

const json = v.pipe(v.string(), v.parseJson());
const LabelSchema = v.pipe(json, v.object({ format: v.literal(LABEL_FORMAT), value: v.string() }));
const CodexNameSchema = v.pipe(json, v.object({ thread_name: v.string() }));

/** One file for each label, so that no two writers can undo each other. */
export class Labels {
  readonly #homes: Homes;
  readonly #folder: string;
  #files: Set<string> | undefined;
  #codexLines: Map<string, string> | undefined;

  constructor(homes: Homes) {
    this.#homes = homes;
    this.#folder = join(homes.tiro, "labels");
  }

  nameOf(id: string): string | null {
    const own = this.#read(id, "name");
    if (own !== undefined) return own;
    const line = this.#namedByCodex().get(id);
    const parsed = line === undefined ? undefined : v.safeParse(CodexNameSchema, line);
    return (parsed?.success && parsed.output.thread_name) || null;
  }

  idsNamed(name: string): string[] {
    const labelled = [...this.#labelFiles()].map((file) => file.slice(0, file.indexOf(".")));
    return [...new Set([...labelled, ...this.#namedByCodex().keys()])].filter(
      (id) => this.nameOf(id) === name,
    );
  }

  standingOf({ id, path, isOwn }: RolloutFile): Standing {
    const label = isOwn ? undefined : this.#read(id, "standing");
    return STANDINGS.find((standing) => standing === label) ?? (liesInArchive(path) ? "archived" : "active");
  }

  set(id: string, kind: LabelKind, value: string): void {
    writePrivateFile(this.#path(id, kind), `${JSON.stringify({ format: LABEL_FORMAT, value })}\n`);
    this.#files = undefined;
  }

  remove(id: string, kind: LabelKind): void {
    rmSync(this.#path(id, kind), { force: true });
  }

  #path(id: string, kind: LabelKind): string {
    return join(this.#folder, `${id}.${kind}.json`);
  }

  #read(id: string, kind: LabelKind): string | undefined {
    if (!this.#labelFiles().has(`${id}.${kind}.json`)) return undefined;
    const parsed = v.safeParse(LabelSchema, textOf(this.#path(id, kind)));
    return parsed.success ? parsed.output.value : undefined;
  }

  #labelFiles(): Set<string> {
    this.#files ??= new Set(namesIn(this.#folder));
    return this.#files;
  }

  /** Codex appends a line for each renaming. Only those that are asked for get parsed. */
  #namedByCodex(): Map<string, string> {
    if (this.#codexLines) return this.#codexLines;
    const text = textOf(join(this.#homes.codex, "session_index.jsonl"));
    const lines = text.matchAll(/\{[^\n]*?"id": ?"([0-9a-f-]{36})"[^\n]*\}/g);
    this.#codexLines = new Map(Array.from(lines, ([line, id = ""]) => [id, line]));
    return this.#codexLines;
  }
}

function textOf(path: string): string {
  try {
    return readLimited(path, MAX_FILE_MIB).toString();
  } catch (error) {
    if (isMissing(error)) return "";
    throw new TiroError(
      `Cannot read ${path}: ${describeError(error)}. Put a readable file in its place, or remove it.`,
    );
  }
}
