// A skill's `agents/openai.yaml`: how it looks, and what it needs.
import * as v from "valibot";
import { describeError } from "../../base/errors.ts";
import { parseYaml } from "../../config/front-matter.ts";
import type { SkillDependency, SkillLook, SkillProblem } from "../../protocol/extensions/skills.ts";
import type { Skill } from "./discover.ts";

const text = v.fallback(v.optional(v.string()), undefined);
const DetailsSchema = v.object({
  interface: v.nullish(
    v.object({ display_name: text, short_description: text, brand_color: text, default_prompt: text }),
  ),
  dependencies: v.nullish(
    v.object({
      tools: v.nullish(
        v.array(
          v.object({
            type: v.string(),
            value: v.string(),
            description: text,
            transport: text,
            command: text,
            url: text,
          }),
        ),
      ),
    }),
  ),
});

export interface Details {
  readonly look?: SkillLook;
  readonly dependencies: readonly SkillDependency[];
}

export async function detailsOf({ details }: Skill, note: (problem: SkillProblem) => void): Promise<Details> {
  if (!details) return { dependencies: [] };
  try {
    const result = v.safeParse(DetailsSchema, (await parseYaml(details.text)) ?? {});
    if (!result.success)
      throw new Error(`${v.getDotPath(result.issues[0]) ?? "it"} is missing or of the wrong kind`);
    const { interface: written, dependencies } = result.output;
    const look = written && {
      displayName: written.display_name,
      shortDescription: written.short_description,
      brandColor: written.brand_color,
      defaultPrompt: written.default_prompt,
    };
    return { ...(look && { look }), dependencies: dependencies?.tools ?? [] };
  } catch (error) {
    note({
      path: details.path,
      message: `${describeError(error)}. Until that is corrected, the file is ignored.`,
    });
    return { dependencies: [] };
  }
}
