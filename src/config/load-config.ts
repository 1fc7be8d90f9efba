import { TiroError } from "../base/errors.ts";
import type { SandboxPolicy } from "../protocol/policies.ts";
import type { Config, ConfigOptions, InstructionsConfig } from "./config.ts";
import { isFolder, resolveUserPath } from "./homes.ts";
import { describeKey, type Layer, originOf } from "./layer.ts";
import { approvalPolicy, sandboxPolicy } from "./policies.ts";
import { locateProject } from "./project.ts";
import { readProjectLayers, withoutUnconfirmed } from "./project-layers.ts";
import { chooseModel, MAX_TIMER_MS } from "./providers.ts";
import { readSettings, type Settings, settingsSchema } from "./settings.ts";
import { environmentFilter } from "./shell-environment.ts";
import { listSourceFiles } from "./source-files.ts";
import { readUserFile } from "./toml.ts";
import { checkKeys } from "./unknown-keys.ts";
import { readUserLayers } from "./user-layers.ts";

/** Reads, merges and validates every layer. It writes nothing and starts no process. */
export function loadConfig(options: ConfigOptions): Config {
  const user = readUserLayers(options);
  const located = locateProject(user);
  const fromProject = withoutUnconfirmed(readProjectLayers(user, located), user);
  const layers = [...user.below, ...fromProject.layers, ...user.above];
  const keyWarnings = checkKeys(layers, options.strict ?? false);
  const settings = readSettings(settingsSchema, layers);

  const { homes, cwd } = user;
  const { project } = located;
  const extraRoots = (options.extraWritableRoots ?? []).map((root) =>
    resolveUserPath(root, ".", options.env),
  );
  const sandbox = sandboxPolicy(settings, project, extraRoots);
  return {
    homes,
    cwd,
    project,
    model: {
      ...chooseModel(settings, layers, homes, options),
      reasoningEffort: settings.model_reasoning_effort,
      reasoningSummary: settings.model_reasoning_summary,
      verbosity: settings.model_verbosity,
      serviceTier: settings.service_tier || undefined,
      contextWindow: settings.model_context_window,
      toolOutputTokenLimit: settings.tool_output_token_limit,
      catalogFile: settings.model_catalog_json,
    },
    approvalPolicy: approvalPolicy(settings, project),
    sandboxPolicy: sandbox,
    permissions: {
      profile: undefined,
      deniedPaths: [],
      deniedGlobs: [],
      globScanMaxDepth: undefined,
      writableGit: settings.sandbox_workspace_write?.writable_git ?? false,
      network: undefined,
      ruleFiles: [],
      restrictOnlyRuleFiles: [],
      requiredRules: [],
      mayLeaveSandbox: true,
      reviewer: "user",
      autoReview: {
        model: undefined,
        policy: undefined,
        timeoutMs: 90_000,
        scorerModel: undefined,
        maxScoreLag: 2,
      },
      requestPermissionsTool: false,
      additionalPermissions: false,
      stdinApproval: true,
    },
    instructions: instructionsConfig(settings, layers),
    shell: {
      allowLogin: settings.allow_login_shell ?? true,
      maxPollMs: Math.min(settings.background_terminal_max_timeout ?? 300_000, MAX_TIMER_MS),
      filterEnvironment: environmentFilter(settings),
    },
    tools: {
      shell: settings.features?.shell_tool ?? true,
      updatePlan: settings.tools?.update_plan?.enabled ?? true,
    },
    display: {
      hideReasoning: settings.hide_agent_reasoning ?? false,
      showRawReasoning: settings.show_raw_agent_reasoning ?? false,
    },
    ...listSourceFiles(layers, homes),
    warnings: [
      ...user.warnings,
      ...fromProject.warnings,
      ...keyWarnings,
      ...checkExtraRoots(extraRoots, sandbox),
    ],
  };
}

function instructionsConfig(settings: Settings, layers: readonly Layer[]): InstructionsConfig {
  const file = settings.model_instructions_file;
  const fallbackNames = settings.project_doc_fallback_filenames ?? ["CLAUDE.md"];
  return {
    base: file === undefined ? settings.instructions || undefined : readInstructions(file, layers),
    developer: settings.developer_instructions || undefined,
    managed: undefined,
    includePermissions: settings.include_permissions_instructions ?? true,
    includeEnvironment: settings.include_environment_context ?? true,
    includeTimezone: settings.include_environment_context_time ?? true,
    projectDocMaxBytes: settings.project_doc_max_bytes ?? 32_768,
    projectDocFallbackNames: fallbackNames.map((name) => name.trim()).filter(Boolean),
  };
}

function readInstructions(file: string, layers: readonly Layer[]): string {
  const text = readUserFile(file)?.trim();
  if (text) return text;
  const path = ["model_instructions_file"];
  const fault = text === undefined ? "does not exist" : "is empty";
  throw new TiroError(
    `${describeKey(originOf(layers, path), path)} names ${file}, which ${fault}. Write that file, or remove the setting.`,
  );
}

function checkExtraRoots(roots: readonly string[], sandbox: SandboxPolicy): string[] {
  if (roots.length > 0 && sandbox.type === "readOnly") {
    return ["--add-dir has no effect in the read-only sandbox. Add --sandbox workspace-write."];
  }
  return roots
    .filter((root) => !isFolder(root))
    .map((root) => `--add-dir: there is no folder ${root}. Check the path.`);
}
