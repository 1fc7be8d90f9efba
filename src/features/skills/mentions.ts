// Which skills an input names.
import { dirname, resolve } from "node:path";
import { realPath } from "../../base/paths.ts";
import type { SkillInfo } from "../../protocol/extensions/skills.ts";
import type { UserInput } from "../../protocol/items.ts";

/**
 * `[$name](path)`, as editors write a skill that was picked from a list; or a bare `$name`. A link's parts are
 * bounded, or text with many `[$` would be read again from each of them.
 */
const MENTION =
  /\[\$([^\]\s]{1,200})\]\(([^)\n]{1,4096})\)|(?<![\w$\\])\$([\w\u00c0-\u1fff\u3040-\ud7af.:-]+)/g;
const OTHER_SCHEME = /^(?!skill:)[a-z]+:\/\//;

interface Mention {
  readonly name: string;
  readonly path?: string;
}

export interface Resolution<Skill> {
  readonly chosen: readonly Skill[];
  readonly skipped: readonly { readonly name: string; readonly reason: string }[];
}

export function resolveMentions<Skill extends SkillInfo>(
  input: readonly UserInput[],
  skills: readonly Skill[],
  cwd: string,
): Resolution<Skill> {
  const all = input.flatMap(mentionsIn);
  const picked = all.filter(({ path }) => path !== undefined);
  const bareNames = new Set(
    all.map(({ name }) => name).filter((name) => !picked.some((one) => one.name === name)),
  );

  const chosen = new Set<Skill>();
  const skipped: { name: string; reason: string }[] = [];
  for (const mention of [...picked, ...[...bareNames].map((name): Mention => ({ name }))]) {
    const matches = matchesOf(mention, skills, cwd);
    const enabled = matches.filter((skill) => skill.enabled);
    const reason = whyNone(mention, matches, enabled);
    if (reason) skipped.push({ name: mention.name, reason });
    else if (enabled[0]) chosen.add(enabled[0]);
  }
  return { chosen: [...chosen], skipped };
}

function mentionsIn(part: UserInput): Mention[] {
  if (part.type === "skill" || (part.type === "mention" && /^skill:|SKILL\.md$/.test(part.path)))
    return [part];
  if (part.type !== "text" || !part.text.includes("$")) return [];
  return [...part.text.matchAll(MENTION)].flatMap(([, linked = "", path, bare = ""]): Mention[] => {
    if (path === undefined) return [{ name: bare.replace(/(?<![.:-])[.:-]+$/, "") }];
    return OTHER_SCHEME.test(path) ? [] : [{ name: linked, path }];
  });
}

function matchesOf<Skill extends SkillInfo>(
  { name, path }: Mention,
  skills: readonly Skill[],
  cwd: string,
): Skill[] {
  if (path === undefined) return skills.filter((skill) => skill.name === name);
  const real = realPath(resolve(cwd, path.replace(/^skill:\/\//, "")));
  return skills.filter((skill) => skill.path === real || dirname(skill.path) === real);
}

/** A bare name that no skill has is just text, such as `$HOME`. */
function whyNone(
  { name, path }: Mention,
  matches: readonly SkillInfo[],
  enabled: readonly SkillInfo[],
): string | undefined {
  if (enabled.length > 1) {
    const links = enabled.map((skill) => `\n  [$${name}](${skill.path})`).join("");
    return `${enabled.length} skills have that name. Rename one, or write one of these:${links}`;
  }
  if (enabled.length === 1) return undefined;
  if (matches.length > 0) return `it is off. To turn it on, run: tiro skills enable ${name}`;
  return path && `there is no skill at ${path}. \`tiro skills\` lists them.`;
}
