import type { ConfigRequest } from "../requests.ts";

export type SkillScope = "repo" | "user" | "admin" | "system";

export interface SkillDependency {
  readonly type: string;
  /** Its name. */
  readonly value: string;
  readonly description?: string;
  readonly transport?: string;
  readonly command?: string;
  readonly url?: string;
}

/** How a front end may present a skill. */
export interface SkillLook {
  readonly displayName?: string;
  readonly shortDescription?: string;
  readonly brandColor?: string;
  readonly defaultPrompt?: string;
}

export interface SkillInfo {
  readonly name: string;
  readonly description: string;
  /** The real path of its file. */
  readonly path: string;
  readonly scope: SkillScope;
  readonly pluginId: string | null;
  readonly enabled: boolean;
  /** If not, the model does not hear of it until the user names it. */
  readonly isInCatalog: boolean;
}

export interface SkillProblem {
  readonly path: string;
  readonly message: string;
}

export interface SkillList {
  readonly skills: readonly (SkillInfo & {
    readonly look?: SkillLook;
    readonly dependencies: readonly SkillDependency[];
  })[];
  readonly problems: readonly SkillProblem[];
}

export interface SkillRequests {
  listSkills: { params: { readonly config: ConfigRequest }; result: SkillList };
  /** Further folders of skills for every thread, from its next turn until the engine ends. */
  setExtraSkillRoots: { params: { readonly roots: readonly string[] }; result: object };
  /** `skill` is a name, which stands for every skill that has it, or an absolute path. */
  setSkillEnabled: {
    params: { readonly config: ConfigRequest; readonly skill: string; readonly enabled: boolean };
    result: { readonly enabled: boolean };
  };
}

export interface SkillThreadRequests {
  /** The skills that `$name` can load in this thread. */
  listThreadSkills: { params: object; result: SkillInfo[] };
}

export function describeSkills(skills: readonly SkillInfo[]): string[] {
  if (skills.length === 0) return ["There are no skills. Put one in .agents/skills/NAME/SKILL.md."];
  return skills.flatMap(({ name, description, path, enabled, isInCatalog }) => {
    const whenOn = isInCatalog ? "" : " (only when named)";
    return [`$${name}${enabled ? whenOn : " (off)"}  ${description}`, `  ${path}`];
  });
}

export function describeProblem({ path, message }: SkillProblem): string {
  return `${path}: ${message}`;
}
