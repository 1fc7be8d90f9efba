// Claude Code's Markdown: instructions, commands and sub-agents. Its skills are read where they lie.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import * as v from "valibot";
import { fieldsAsWritten, oneLine, splitFrontMatter } from "../../config/front-matter.ts";
import { readUserFile } from "../../config/toml.ts";
import type { Place } from "./place.ts";

const FIELDS = new Set(["name", "description", "tools", "disallowedtools", "permissionmode"]);
const WRITING_TOOLS = /\b(Bash|Write|\w*Edit)\b|\*/;
const MAX_NAME_LENGTH = 64;
const MAX_DESCRIPTION_LENGTH = 1000;

interface Prompt {
  readonly name: string;
  readonly source: string;
  readonly description: string;
  readonly fields: Readonly<Partial<Record<string, string>>>;
  readonly body: string;
}

/** A project's CLAUDE.md is read where it lies. */
export function findInstructions(place: Place): void {
  const source = join(place.from, "CLAUDE.md");
  const text = place.project ? undefined : place.read(source)?.trim();
  if (!text) return;
  const { tiro, codex } = place.config.homes;
  // A file in Tiro's home would hide the one in Codex's.
  const present = [tiro, codex]
    .flatMap((home) =>
      ["AGENTS.override.md", "AGENTS.md"].map((name) => readUserFile(join(home, name))?.trim()),
    )
    .find(Boolean);
  const about = { kind: "instructions", name: "CLAUDE.md", source, detail: firstLine(text) } as const;
  if (!present) place.offerFile(about, "AGENTS.md", `${text}\n`);
  else if (present !== text) place.leaveOut(source, "you already have an AGENTS.md");
}

/** Each becomes a skill that is loaded only by its name. */
export function findCommands(place: Place): void {
  forEachPrompt(place, "commands", ({ name, source, description, body }) => {
    if (existsSync(join(place.from, "skills", name))) return place.leaveOut(source, "a skill has its name");
    const header = [
      `name: "${name}"`,
      `description: ${JSON.stringify(description)}`,
      "disable-model-invocation: true",
    ];
    const text = ["---", ...header, "---", body, ""].join("\n");
    place.offerFile(
      { kind: "command", name, source, detail: description },
      join("skills", name, "SKILL.md"),
      text,
    );
  });
}

/** Each becomes a role. One that had no tool to write with is read-only. */
export function findAgents(place: Place): void {
  forEachPrompt(place, "agents", ({ name, source, description, fields, body }) => {
    if (place.project) return place.leaveOut(source, "Tiro takes roles only from its home");
    if (name === "default") return place.leaveOut(source, "a built-in role has its name");
    const file = join("agents", `${name}.toml`);
    if (existsSync(join(place.config.homes.codex, file))) return;
    const role = {
      description,
      ...(onlyReads(fields) && { sandbox_mode: "read-only" }),
      developer_instructions: body,
    };
    place.offerFile({ kind: "agent", name, source, detail: description }, file, stringify(role));
  });
}

function onlyReads({ permissionmode: mode, tools, disallowedtools: barred = "" }: Prompt["fields"]): boolean {
  const mayNotEdit = /\bWrite\b/.test(barred) && /\bEdit\b/.test(barred);
  return mode?.toLowerCase() === "plan" || mayNotEdit || Boolean(tools && !WRITING_TOOLS.test(tools));
}

function forEachPrompt(place: Place, folder: string, use: (prompt: Prompt) => void): void {
  for (const path of place.markdownIn(folder)) {
    const source = join(place.from, folder, path);
    place.attempt(source, () => {
      const { header = "", body: below } = splitFrontMatter(place.read(source) ?? "");
      // These headers are seldom valid YAML: `argument-hint: [a] [b]` is usual.
      const fields = fieldsAsWritten(header, FIELDS);
      const body = below.trim();
      // Claude Code calls a command by its file's name, whatever its header says.
      const name = nameOf(path, folder === "agents" ? fields.name : undefined);
      const description = unquoted(fields.description || firstLine(body)).slice(0, MAX_DESCRIPTION_LENGTH);
      if (body !== "") use({ name, source, description, fields, body });
    });
  }
}

function nameOf(path: string, written: string | undefined): string {
  const name = (written || path.slice(0, -".md".length)).normalize().slice(0, MAX_NAME_LENGTH);
  return name.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-");
}

/** Text with an escape such as `\n` is still in its quotes. */
function unquoted(text: string): string {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), v.string()), text);
  return parsed.success ? oneLine(parsed.output) : text;
}

function firstLine(text: string): string {
  return (text.split("\n", 1)[0] ?? "").replace(/^#+ */, "");
}
