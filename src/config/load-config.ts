import { chooseModel } from "./choose-model.ts";
import type { Config, ConfigOptions, InstructionsConfig } from "./config.ts";
import { contextConfig } from "./context-settings.ts";
import { chooseEnvironments, permissionsElsewhere } from "./environments.ts";
import { withNewThreadDefaults } from "./new-thread-defaults.ts";
import { choosePermissions, modelMayReview } from "./permissions.ts";
import { locateProject } from "./project.ts";
import { findProjectFolders } from "./project-folders.ts";
import { readProjectLayers, withoutUnconfirmed } from "./project-layers.ts";
import { readPromptFile } from "./prompt-file.ts";
import { MAX_TIMER_MS } from "./providers.ts";
import { withRequiredSettings } from "./required-settings.ts";
import { managedInstructions, readRequirements } from "./requirements.ts";
import { findRuleFiles } from "./rule-files.ts";
import { readSettings } from "./schema.ts";
import { type Settings, settingsSchema } from "./settings.ts";
import { environmentFilter } from "./shell-environment.ts";
import { listSourceFiles } from "./source-files.ts";
import type { Sources } from "./sources.ts";
import { checkKeys } from "./unknown-keys.ts";
import { readUserLayers } from "./user-layers.ts";

/** Reads, merges and validates every layer. It writes nothing and starts no process. */
export function loadConfig(options: ConfigOptions): Config {
  const written = readUserLayers(options);
  const warnings = [...written.warnings];
  const warn = (message: string): void => void warnings.push(message);
  const requirements = readRequirements(written, warn);
  const user = withNewThreadDefaults(written, requirements, warn);
  const requiredLayers = requirements.map(({ layer }) => layer);

  const { homes, cwd, env } = user;
  const located = locateProject(user);
  const { project } = located;
  const folders = findProjectFolders(user, located);
  const found = readProjectLayers(user, project.root, folders);
  const fromProject = withoutUnconfirmed(found, user, () =>
    modelMayReview([...user.below, ...user.above], found.layers, requirements),
  );
  const chosen = [...user.below, ...fromProject.layers, ...user.above];
  warnings.push(
    ...fromProject.warnings,
    ...checkKeys([...chosen, ...requiredLayers], options.strict ?? false),
  );

  const layers = withRequiredSettings(chosen, requirements, warn);
  const settings = readSettings(settingsSchema, layers);
  const sources = { settings, layers, requirements, cwd, env, warn };
  const model = chooseModel(sources, homes, options);
  const rules = findRuleFiles(user, folders, options.ignoreRules ?? false, warn);
  const situation = {
    project,
    model: model.slug,
    rules,
    readOnlyByDefault: options.readOnlyByDefault ?? false,
    extraRoots: options.extraWritableRoots ?? [],
  };
  return {
    homes,
    cwd,
    project,
    model: {
      ...model,
      reasoningEffort: settings.model_reasoning_effort,
      reasoningSummary: settings.model_reasoning_summary,
      verbosity: settings.model_verbosity,
      serviceTier: serviceTierOf(settings),
      contextWindow: settings.model_context_window,
      toolOutputTokenLimit: settings.tool_output_token_limit,
      codeMode: settings.features?.code_mode || settings.features?.code_mode_only || undefined,
      catalogFile: settings.model_catalog_json,
    },
    ...choosePermissions(sources, situation),
    environments: chooseEnvironments(options.environments ?? [], layers),
    permissionsOn: (id, machine) => permissionsElsewhere({ user, sources, situation, options }, id, machine),
    instructions: instructionsConfig(sources),
    ...contextConfig(layers, model.provider),
    shell: {
      allowLogin: settings.allow_login_shell ?? true,
      maxPollMs: Math.min(settings.background_terminal_max_timeout ?? 300_000, MAX_TIMER_MS),
      filterEnvironment: environmentFilter(settings),
    },
    tools: {
      shell: settings.features?.shell_tool ?? true,
      terminals: settings.features?.unified_exec_tty ?? true,
      updatePlan: settings.tools?.update_plan?.enabled ?? true,
    },
    display: {
      hideReasoning: settings.hide_agent_reasoning ?? false,
      showRawReasoning: settings.show_raw_agent_reasoning ?? false,
    },
    ...listSourceFiles([...chosen, ...requiredLayers], homes, rules.toProtect),
    warnings,
    layers,
    options,
  };
}

function serviceTierOf({ service_tier: tier, features }: Settings): string | undefined {
  const isFast = tier === "fast" || tier === "priority";
  return isFast && features?.fast_mode === false ? undefined : tier || undefined;
}

function instructionsConfig({ settings, layers, requirements }: Sources): InstructionsConfig {
  const file = settings.model_instructions_file;
  const fallbackNames = settings.project_doc_fallback_filenames ?? ["CLAUDE.md"];
  return {
    base: readPromptFile("model_instructions_file", file, layers) ?? (settings.instructions || undefined),
    developer: settings.developer_instructions || undefined,
    managed: managedInstructions(requirements),
    includePersonality: settings.personality !== "none",
    includePermissions: settings.include_permissions_instructions ?? true,
    includeEnvironment: settings.include_environment_context ?? true,
    includeTime: settings.include_environment_context_time ?? true,
    projectDocMaxBytes: settings.project_doc_max_bytes ?? 32_768,
    projectDocFallbackNames: fallbackNames.map((name) => name.trim()).filter(Boolean),
  };
}
