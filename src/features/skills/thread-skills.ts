// The skills of one thread, as they are during one turn.
import { dirname } from "node:path";
import { describeError } from "../../base/errors.ts";
import { BYTES_PER_TOKEN } from "../../base/text.ts";
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Plugin } from "../../engine/plugin.ts";
import { describeProblem, type SkillInfo } from "../../protocol/extensions/skills.ts";
import { type MessageEntry, textMessage } from "../../protocol/history.ts";
import type { UserInput } from "../../protocol/items.ts";
import { catalogBudget, renderCatalog } from "./catalog.ts";
import { type Discovery, discover, infoOf, type Skill } from "./discover.ts";
import { resolveMentions } from "./mentions.ts";
import type { SkillRoot } from "./roots.ts";
import { MAX_FILE_BYTES } from "./skill-files.ts";

const WINDOW_SHARE_OF_ONE = 0.25;
const BUDGET_KEY = "skills.max_context_tokens";

/** What a thread has dealt with, so that it says and asks each thing once. */
export interface Dealings {
  readonly cuts: Set<string>;
  readonly servers: Set<string>;
}

export class ThreadSkills {
  /** Undefined if the model is to hear of none. */
  readonly catalog: string | undefined;
  readonly #context: FeatureContext;
  readonly #found: Discovery;
  readonly #dealings: Dealings;

  static async read(
    roots: readonly SkillRoot[],
    context: FeatureContext,
    dealings: Dealings,
  ): Promise<ThreadSkills> {
    return new ThreadSkills(await discover(roots, context.config, context.confinement), context, dealings);
  }

  constructor(found: Discovery, context: FeatureContext, dealings: Dealings) {
    this.#context = context;
    this.#found = found;
    this.#dealings = dealings;
    for (const problem of found.problems) context.report.warn(describeProblem(problem));
    this.catalog = this.#renderCatalog();
  }

  list(): SkillInfo[] {
    return this.#found.skills.map(infoOf);
  }

  /** A message for each skill that the input names. */
  async load(
    input: readonly UserInput[],
    turn: FeatureTurn,
    plugins: readonly Plugin[],
  ): Promise<MessageEntry[]> {
    const { chosen, skipped } = resolveMentions(input, this.#found.skills, this.#context.config.cwd);
    for (const { name, reason } of skipped) this.#skip(name, reason);

    const messages = chosen.flatMap((skill) => this.#messageOf(skill) ?? []);
    for (const skill of chosen.filter(({ details }) => details && this.#found.settings.offersServers)) {
      const { offerServers } = await import("./servers.ts");
      await offerServers(skill, plugins, this.#dealings.servers, this.#context, turn);
    }
    return messages;
  }

  #renderCatalog(): string | undefined {
    const { skills, settings } = this.#found;
    const { model, report } = this.#context;
    const listed = skills.filter(({ enabled, isInCatalog }) => enabled && isInCatalog);
    if (listed.length === 0 || !settings.showsCatalog) return undefined;

    const budget = catalogBudget(model, settings.maxTokens);
    const { text, shortened, omitted } = renderCatalog(listed, budget);
    const reason = `to fit ${budget} tokens, ${shortened} descriptions were cut and ${omitted} skills left out`;
    if (shortened + omitted > 0 && !this.#dealings.cuts.has(reason)) {
      this.#dealings.cuts.add(reason);
      const subject = `${listed.length} skills`;
      report.decide({
        kind: "skillCatalog",
        by: "code",
        outcome: "cut",
        subject,
        reason,
        source: BUDGET_KEY,
      });
      if (omitted > 0)
        report.warn(
          `The model is not told of ${omitted} of ${subject}, though $name still loads them. Turn some off, or raise ${BUDGET_KEY}.`,
        );
    }
    return text;
  }

  #messageOf(skill: Skill): MessageEntry | undefined {
    const { name, path, root } = skill;
    const { model, report } = this.#context;
    const limit = Math.min(
      Math.floor(model.contextWindow * WINDOW_SHARE_OF_ONE) * BYTES_PER_TOKEN,
      MAX_FILE_BYTES,
    );
    try {
      const { text, isWhole } = this.#found.files.read(path, root, limit);
      const about = { kind: "skill", subject: name, source: path } as const;
      report.decide({ ...about, by: "user", outcome: "loaded", reason: "the input names it" });
      if (!isWhole) {
        const reason = `only its first ${limit} bytes fit`;
        report.decide({ ...about, by: "code", outcome: "cut", reason });
        report.warn(`$${name} was cut: ${reason}. Move parts of ${path} to files of their own.`);
      }
      const lines = [
        `<skill>\n<name>${name}</name>\n<path>${path}</path>`,
        withFolders(text, skill),
        ...(text.includes("$ARGUMENTS") ? ["($ARGUMENTS stands for the rest of the user's message.)"] : []),
        ...(isWhole ? [] : ["(Cut here. Read the file for the rest.)"]),
        "</skill>",
      ];
      return textMessage("user", lines.join("\n"));
    } catch (error) {
      this.#skip(name, `${path} cannot be read: ${describeError(error)}.`);
      return undefined;
    }
  }

  #skip(name: string, reason: string): void {
    const { report } = this.#context;
    report.decide({ kind: "skill", by: "code", outcome: "skipped", subject: name, reason });
    report.warn(`$${name} was not loaded: ${reason}`);
  }
}

/** Skills for Claude Code name their folders by variables that no shell of the model's has. */
function withFolders(text: string, { path, root }: Skill): string {
  return text
    .replaceAll("${CLAUDE_SKILL_DIR}", () => dirname(path))
    .replace(/\$\{(CLAUDE_)?PLUGIN_ROOT\}/g, (written) => root.plugin?.root ?? written);
}
