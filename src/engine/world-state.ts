// What the model should know of the world besides the conversation.
import { agentsSection } from "../context/agents-md.ts";
import { environmentSection } from "../context/environment-section.ts";
import { permissionsSection } from "../context/permissions-section.ts";
import { type Section, taggedSection } from "../context/sections.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { clientSection } from "./client-context.ts";
import { withModeText } from "./mode-text.ts";
import type { Rig } from "./rig.ts";
import type { ThreadParts } from "./thread-parts.ts";

/** Gathers the sections for one turn, which reads AGENTS.md once. */
export class WorldState {
  readonly #parts: ThreadParts;
  readonly #report: Reporter;
  #agents: { readonly rig: Rig; readonly section: Section | undefined } | undefined;

  constructor(parts: ThreadParts, report: Reporter) {
    this.#parts = parts;
    this.#report = report;
  }

  /** In the order of how rarely they change, which keeps the most of a prompt cached. */
  async sections(): Promise<Section[]> {
    const { settings, env, request, features, clientContext, window, userInstructions } = this.#parts;
    const { config, rig, model } = settings.current;
    const standings = rig.sites.map(({ config, environment, gate }) => ({
      config,
      environment,
      confinement: gate.confinement,
      hasApprover: gate.hasApprover,
      allowedPrefixes: gate.rules.allowedAtStart,
    }));
    if (this.#agents?.rig !== rig) {
      const user = await userInstructions.read(config.homes, rig.environment.files, this.#report);
      const section = await agentsSection(config, user, standings, this.#report, window.size);
      this.#agents = { rig, section };
    }
    const ofFeatures: Section[] = [];
    for (const feature of features) ofFeatures.push(...((await feature.sections?.()) ?? []));

    return [
      taggedSection("developer", "developer_instructions", config.instructions.developer),
      ...withModeText(ofFeatures, settings.current, request),
      permissionsSection(config, standings, model.info.permissionTexts),
      {
        ...taggedSection("developer", "managed_developer_instructions", config.instructions.managed),
        standsAlone: true,
      },
      ...(this.#agents.section ? [this.#agents.section] : []),
      taggedSection("user", "thread_instructions", request.instructions),
      environmentSection(config, rig.sites, env),
      ...[...clientContext].map(([key, entry]) => clientSection(key, entry, config)),
    ];
  }
}
