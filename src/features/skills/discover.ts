// Turns the files that a search found into skills.
import { sep } from "node:path";
import { describeError, isMissing } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import {
  type FrontMatter,
  oneLine,
  parseFields,
  readPlainFields,
  splitFrontMatter,
} from "../../config/front-matter.ts";
import type { SkillInfo, SkillProblem } from "../../protocol/extensions/skills.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import type { SkillRoot } from "./roots.ts";
import { type FoundFile, Search } from "./search.ts";
import { readSkillSettings, type SkillSettings } from "./settings.ts";
import { SkillFiles } from "./skill-files.ts";

const USUAL_HEADER_BYTES = 1280;
const MAX_NAME_LENGTH = 64;
const MAX_DESCRIPTION_LENGTH = 1024;
const ONLY_WHEN_NAMED = /^[^#\n]*\ballow_implicit_invocation["']?\s*:\s*(false|no)\b/im;

export interface Skill extends SkillInfo {
  readonly root: SkillRoot;
  /** Its `agents/openai.yaml`. */
  readonly details: { readonly path: string; readonly text: string } | undefined;
}

export interface Discovery {
  readonly skills: readonly Skill[];
  readonly problems: readonly SkillProblem[];
  readonly settings: SkillSettings;
  readonly files: SkillFiles;
}

export async function discover(
  roots: readonly SkillRoot[],
  config: Config,
  confinement: Confinement | undefined,
): Promise<Discovery> {
  const settings = readSkillSettings(config);
  const files = new SkillFiles(confinement);
  const search = new Search(files);
  for (const root of roots) if (root.scope !== "system" || settings.usesBundled) search.add(root);

  const { found, problems } = search;
  const skills: Skill[] = [];
  for (const file of found) {
    try {
      const { header, body } = readStart(file, files);
      const fields = header === undefined ? {} : (readPlainFields(header) ?? (await parseFields(header)));
      const description = fields.description || (file.root.holdsCommands ? firstLine(body) : "");
      skills.push(skillOf(file, { ...fields, description }, files, settings));
    } catch (error) {
      problems.push({ path: file.path, message: `this skill is left out, because ${describeError(error)}.` });
    }
  }
  return { skills: withoutCopies(skills, files), problems, settings, files };
}

export function infoOf({ root: _root, details: _details, ...info }: Skill): SkillInfo {
  return info;
}

function readStart({ path, root }: FoundFile, files: SkillFiles): ReturnType<typeof splitFrontMatter> {
  const start = files.readListed(path, root, USUAL_HEADER_BYTES);
  const usual = splitFrontMatter(start.text);
  const parts =
    usual.header === undefined && !start.isWhole ? splitFrontMatter(files.read(path, root).text) : usual;
  if (parts.header !== undefined || root.holdsCommands) return parts;
  throw new Error(
    "it does not begin with front matter. Put `description: ...` between two `---` lines at its top",
  );
}

function firstLine(body: string): string {
  return oneLine(/[^\s#].*/.exec(body)?.[0] ?? "");
}

function skillOf(file: FoundFile, fields: FrontMatter, files: SkillFiles, settings: SkillSettings): Skill {
  const { path, root } = file;
  if (!fields.description) throw new Error("it has no description. Add one to its front matter");
  // A mention ends at a space.
  const ownName = (fields.name || file.name).replace(/\s+/g, "-");
  if (ownName.length > MAX_NAME_LENGTH)
    throw new Error(`its name has more than ${MAX_NAME_LENGTH} characters. Shorten it`);

  const name = root.plugin ? `${root.plugin.name}:${ownName}` : ownName;
  const details = readDetails(file, files);
  const isOnlyWhenNamed =
    /^(true|yes)$/i.test(fields["disable-model-invocation"] ?? "") ||
    ONLY_WHEN_NAMED.test(details?.text ?? "");
  return {
    name,
    description: shorten(fields.description, MAX_DESCRIPTION_LENGTH),
    path,
    scope: root.scope,
    pluginId: root.plugin?.id ?? null,
    enabled: settings.isEnabled(name, path),
    isInCatalog: !isOnlyWhenNamed,
    root,
    details,
  };
}

function readDetails({ agentsFolder, root }: FoundFile, files: SkillFiles): Skill["details"] {
  if (agentsFolder === undefined) return undefined;
  const path = `${agentsFolder}${sep}openai.yaml`;
  try {
    return { path, text: files.read(path, root).text };
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw new Error(`its agents/openai.yaml cannot be read: ${describeError(error)}`);
  }
}

/** At most `length` characters, the last of which marks a cut. */
function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** People keep one skill in several agents' folders. That must not make its name ambiguous. */
function withoutCopies(skills: readonly Skill[], files: SkillFiles): Skill[] {
  const firstByName = new Map(skills.toReversed().map((skill) => [skill.name, skill]));
  const textOf = ({ path, root }: Skill): string => files.read(path, root).text;
  return skills.filter((skill) => {
    const first = firstByName.get(skill.name) ?? skill;
    try {
      return first === skill || textOf(first) !== textOf(skill);
    } catch {
      return true;
    }
  });
}
