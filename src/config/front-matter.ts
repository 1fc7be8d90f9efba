// Reads the header of a skill or a prompt. Loading a YAML parser takes longer than reading 200 skills, and it
// rejects `description: Use when: ...`, so it is left for the rare forms.
import { TiroError } from "../base/errors.ts";
import { valueAt } from "./toml.ts";

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(---|\.\.\.)[ \t]*$/m;
/** A key at the margin, with the rest of its line and the lines below it up to the next key. */
const ENTRY = /^["']?([\w-]+)["']?[ \t]*:(.*(?:\n(?!["']?[\w-]+["']?[ \t]*:|#).*)*)/gm;
const USUAL_HEADER = /^name: ([\w-]+)\ndescription: (\w[^\n#]*)\n$/;
const BLOCK_HEADER = /^[|>][-+\d]*[ \t]*(#.*)?(\n|$)/;
const QUOTED = /^(?:"([^"\\]*)"|'((?:[^']|'')*)')(?:\s+#.*)?$/;
const NEEDS_PARSER = /^["'&*!]/;
/** "issue #12" is text to whoever wrote it, though not to YAML. */
const COMMENT = /(^|\s)#(\s.*)?$/gm;

export interface FrontMatter {
  readonly name?: string;
  readonly description?: string;
  readonly "disable-model-invocation"?: string;
}

const FIELDS: ReadonlySet<string> = new Set(["name", "description", "disable-model-invocation"]);

/** `header` is undefined if the text has no front matter, or if that does not end. */
export function splitFrontMatter(text: string): { header: string | undefined; body: string } {
  const opening = OPENING.exec(text);
  const rest = text.slice(opening?.[0].length);
  const closing = opening && CLOSING.exec(rest);
  if (!closing) return { header: undefined, body: text };
  return { header: rest.slice(0, closing.index), body: rest.slice(closing.index + closing[0].length) };
}

/** Each value comes as one line. Undefined if the header takes a parser. */
export function readPlainFields(header: string): FrontMatter | undefined {
  const usual = USUAL_HEADER.exec(header);
  if (usual) return { name: usual[1], description: oneLine(usual[2] ?? "") };
  const fields = writtenFields(header, FIELDS).map(([key, written]) => [key, plainValue(written)]);
  const isPlain = fields.length > 0 && fields.every(([, value]) => value !== undefined);
  return isPlain ? Object.fromEntries(fields) : undefined;
}

export async function parseFields(header: string): Promise<FrontMatter> {
  try {
    const parsed = await parseYaml(header);
    const scalars = [...FIELDS]
      .map((key) => [key, valueAt(parsed, [key])])
      .filter(([, value]) => value !== undefined && typeof value !== "object");
    return Object.fromEntries(scalars.map(([key, value]) => [key, oneLine(String(value))]));
  } catch {
    return fieldsAsWritten(header, FIELDS);
  }
}

/** What is not YAML, such as `"Quoted" and more`, means what it says. The keys are in lower case. */
export function fieldsAsWritten(header: string, keys: ReadonlySet<string>): Partial<Record<string, string>> {
  const fields = writtenFields(header, keys).map(([key, text]) => [key, plainValue(text) ?? oneLine(text)]);
  return Object.fromEntries(fields);
}

export async function parseYaml(text: string): Promise<unknown> {
  const { loadAll } = await import("js-yaml");
  try {
    return loadAll(text)[0];
  } catch (error) {
    // The later lines of the message quote the file.
    throw new TiroError(`invalid YAML: ${error instanceof Error ? error.message.split("\n")[0] : error}`);
  }
}

function writtenFields(header: string, keys: ReadonlySet<string>): [string, string][] {
  const fields: [string, string][] = [];
  for (const entry of header.matchAll(ENTRY)) {
    const key = entry[1]?.toLowerCase() ?? "";
    if (keys.has(key)) fields.push([key, entry[2]?.trim() ?? ""]);
  }
  return fields;
}

function plainValue(written: string): string | undefined {
  if (BLOCK_HEADER.test(written)) return oneLine(written.replace(BLOCK_HEADER, ""));
  if (!NEEDS_PARSER.test(written)) return oneLine(written.replace(COMMENT, ""));
  const quoted = QUOTED.exec(written.replaceAll('\\"', "\0"));
  const text = quoted?.[1]?.replaceAll("\0", '"') ?? QUOTED.exec(written)?.[2]?.replaceAll("''", "'");
  return text === undefined ? undefined : oneLine(text);
}

export function oneLine(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, " ").trim();
}
