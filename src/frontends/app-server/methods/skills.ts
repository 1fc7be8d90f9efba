import { resolve } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../../base/errors.ts";
import type { SkillList } from "../../../protocol/extensions/skills.ts";
import { type Call, type Methods, maybeText, maybeTexts, method } from "./method.ts";

export const SKILL_METHODS: Methods = {
  "skills/list": method(v.object({ cwds: maybeTexts }), async ({ cwds }, call) => ({
    data: await Promise.all(
      (cwds?.length ? cwds : [call.config.cwd]).map((cwd) => listIn(resolve(cwd), call)),
    ),
  })),

  "skills/config/write": method(
    v.object({ path: maybeText, name: maybeText, enabled: v.boolean() }),
    async ({ path, name, enabled }, { engine, config, broadcast }) => {
      const skill = path ? resolve(config.cwd, path) : name;
      if (!skill || (path && name)) throw new TiroError("Give either the skill's path or its name.");
      const result = await engine.request("setSkillEnabled", { config, skill, enabled });
      broadcast("skills/changed", {});
      return { effectiveEnabled: result.enabled };
    },
  ),

  "skills/extraRoots/set": method(
    v.object({ extraRoots: v.array(v.string()) }),
    async ({ extraRoots }, call) => {
      await call.engine.request("setExtraSkillRoots", { roots: extraRoots });
      call.broadcast("skills/changed", {});
      return {};
    },
  ),
};

/** One folder's fault leaves the others listed. */
async function listIn(cwd: string, { engine, config }: Call): Promise<object> {
  try {
    const { skills, problems } = await engine.request("listSkills", { config: { ...config, cwd } });
    return { cwd, skills: skills.map(skillShape), errors: problems };
  } catch (error) {
    if (!(error instanceof TiroError)) throw error;
    return { cwd, skills: [], errors: [{ path: cwd, message: describeError(error) }] };
  }
}

export function skillShape({
  look,
  dependencies,
  isInCatalog: _,
  ...skill
}: SkillList["skills"][number]): object {
  return {
    ...skill,
    shortDescription: look?.shortDescription,
    interface: look && { ...look, iconSmallUrl: null, iconLargeUrl: null },
    dependencies: dependencies.length > 0 ? { tools: dependencies } : undefined,
  };
}
