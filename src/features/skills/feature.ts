import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { taggedSection } from "../../context/sections.ts";
import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import { currentPlugins, type LoadPlugins } from "../../engine/plugin.ts";
import { describeSkills, type SkillInfo } from "../../protocol/extensions/skills.ts";
import { findRoots, type SkillRoot } from "./roots.ts";
import type { Dealings, ThreadSkills } from "./thread-skills.ts";

/**
 * Skills are read once a turn, so a new one needs no restart. Nothing is loaded while no root exists.
 * `extraRoots` holds the folders that a front end adds, and is shared with `skillsRequests`.
 */
export function skillsFeature(
  loadPlugins: LoadPlugins,
  extraRoots: ReadonlySet<string> = new Set(),
): Feature {
  return async (context) => {
    const plugins = currentPlugins(loadPlugins, context);
    const dealings: Dealings = { cuts: new Set(), servers: new Set() };
    let latest: { readonly config: Config; readonly skills: ThreadSkills | undefined } | undefined;

    async function readFrom(roots: readonly SkillRoot[]): Promise<ThreadSkills> {
      return (await import("./thread-skills.ts")).ThreadSkills.read(roots, context, dealings);
    }
    async function read(): Promise<ThreadSkills | undefined> {
      const roots = findRoots(context.config, await plugins(), extraRoots);
      return roots.length > 0 ? readFrom(roots) : undefined;
    }
    async function current(): Promise<ThreadSkills | undefined> {
      if (latest?.config !== context.config) latest = { config: context.config, skills: await read() };
      return latest.skills;
    }
    const list = async (): Promise<SkillInfo[]> => (await read())?.list() ?? [];

    return {
      onTurnStart() {
        latest = undefined;
      },
      async onInput(input, turn) {
        // A skill that was picked and is gone still needs its warning.
        const isPicked = input.some(({ type }) => type === "skill");
        const skills = (await current()) ?? (isPicked ? await readFrom([]) : undefined);
        return { add: await skills?.load(input, turn, await plugins()) };
      },
      sections: async () => [taggedSection("developer", "skills_instructions", (await current())?.catalog)],
      commands: [
        {
          name: "skills",
          summary: "List the skills that $NAME can load",
          async run(argument) {
            if (argument.trim())
              throw new TiroError("/skills only lists. To turn one off, run: tiro skills disable NAME");
            return { type: "text", text: describeSkills(await list()).join("\n") };
          },
        },
      ],
      requests: async () => ({
        listThreadSkills: {
          params: v.object({}),
          run: async () => (await list()).filter(({ enabled }) => enabled),
        },
      }),
    };
  };
}

export function skillsRequests(loadPlugins: LoadPlugins, extraRoots?: Set<string>): LoadHandlers {
  return async () => (await import("./requests.ts")).skillHandlers(loadPlugins, extraRoots);
}
