// What the model should know of the world besides the conversation.
import { agentsSection } from "../context/agents-md.ts";
import { environmentSection } from "../context/environment-section.ts";
import { withoutClosingTag } from "../context/frames.ts";
import { permissionsSection } from "../context/permissions-section.ts";
import { type Section, taggedSection } from "../context/sections.ts";
import type { ContextEntry } from "../protocol/events.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { Mode } from "../protocol/thread-requests.ts";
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
    const { config, rig, mode } = settings.current;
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
      ...withModeText(ofFeatures, mode),
      permissionsSection(config, standings),
      {
        ...taggedSection("developer", "managed_developer_instructions", config.instructions.managed),
        standsAlone: true,
      },
      ...(this.#agents.section ? [this.#agents.section] : []),
      taggedSection("user", "thread_instructions", request.instructions),
      environmentSection(config, rig.sites, env),
      ...[...clientContext].map(([key, entry]) => clientSection(key, entry)),
    ];
  }
}

/** A front end's own text for the mode takes the place of a feature's. */
function withModeText(sections: readonly Section[], { instructions }: Mode): readonly Section[] {
  if (!instructions?.trim()) return sections;
  const own = taggedSection("developer", "collaboration_mode", instructions);
  return [...sections.filter(({ marker }) => marker !== own.marker), own];
}

function clientSection(key: string, { value, kind }: ContextEntry): Section {
  const marker = `<client_context key=${JSON.stringify(key)}>`;
  const body = withoutClosingTag("client_context", value);
  const role = kind === "application" ? "developer" : "user";
  return {
    role,
    marker,
    text: value ? `${marker}\n${body}\n</client_context>` : undefined,
    standsAlone: true,
  };
}
