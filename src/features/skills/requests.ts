// The requests that need no open thread.
import { dirname, isAbsolute } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import type { RequestContext } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";
import type { SkillRequests } from "../../protocol/extensions/skills.ts";
import { ConfigRequestSchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import { resolvePolicy } from "../../sandbox/resolve-policy.ts";
import { detailsOf } from "./details.ts";
import { type Discovery, discover, infoOf } from "./discover.ts";
import { findRoots } from "./roots.ts";
import { saveSwitch } from "./switch.ts";

export function skillHandlers(
  loadPlugins: LoadPlugins,
  extraRoots: Set<string> | undefined,
): Handlers<SkillRequests, RequestContext> {
  async function discoverFor(config: Config): Promise<Discovery> {
    // A broken plugin is reported where plugins are listed.
    const plugins = await loadPlugins(config, () => undefined);
    const { confinement } = resolvePolicy(config, config.options.env, []);
    return discover(findRoots(config, plugins, extraRoots ?? []), config, confinement);
  }

  return {
    listSkills: {
      params: v.object({ config: ConfigRequestSchema }),
      async run({ config }, { readConfig }) {
        const found = await discoverFor(readConfig(config));
        const problems = [...found.problems];
        const skills = found.skills.map(async (skill) => ({
          ...infoOf(skill),
          ...(await detailsOf(skill, (problem) => problems.push(problem))),
        }));
        return { skills: await Promise.all(skills), problems };
      },
    },
    setExtraSkillRoots: {
      params: v.object({
        roots: v.array(v.pipe(v.string(), v.check(isAbsolute, "a root must be absolute"))),
      }),
      run({ roots }) {
        if (!extraRoots)
          throw new TiroError("This engine takes no extra roots. Link them into ~/.agents/skills.");
        extraRoots.clear();
        for (const root of roots) extraRoots.add(root);
        return {};
      },
    },
    setSkillEnabled: {
      params: v.object({
        config: ConfigRequestSchema,
        skill: v.pipe(v.string(), v.nonEmpty()),
        enabled: v.boolean(),
      }),
      async run({ config, skill, enabled }, { readConfig }) {
        const wanted = isAbsolute(skill) ? realPath(skill) : skill;
        const find = async () =>
          (await discoverFor(readConfig(config))).skills.filter(({ name, path }) =>
            [name, path, dirname(path)].includes(wanted),
          );
        // A path may lead into another project.
        if (!isAbsolute(skill) && (await find()).length === 0)
          throw new TiroError(`There is no skill named "${skill}" here. \`tiro skills\` lists them.`);
        await saveSwitch(readConfig(config), wanted, enabled);
        return { enabled: (await find())[0]?.enabled ?? enabled };
      },
    },
  };
}
