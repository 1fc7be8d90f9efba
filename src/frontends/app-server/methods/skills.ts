import { resolve } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { SkillList } from "../../../protocol/extensions/skills.ts";
import { type Methods, maybeText, method } from "./method.ts";
import { perFolderMethod } from "./per-folder.ts";

export const SKILL_METHODS: Methods = {
  "skills/list": perFolderMethod({ skills: [] }, async (config, { engine }) => {
    const { skills, problems } = await engine.request("listSkills", { config });
    return { skills: skills.map(skillShape), errors: problems };
  }),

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
