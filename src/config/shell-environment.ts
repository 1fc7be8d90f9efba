// Decides which environment variables a command sees.

import { OPENAI_KEY_VARIABLES } from "./api-key.ts";
import { BUILT_IN_PROVIDERS } from "./built-in-providers.ts";
import type { ShellConfig } from "./config.ts";
import type { EnvironmentPolicy, Settings } from "./settings.ts";
import { matcher } from "./wildcards.ts";

const USUAL_KEY_VARIABLES = [
  ...OPENAI_KEY_VARIABLES,
  ...BUILT_IN_PROVIDERS.flatMap(({ keyVariables = [] }) => keyVariables),
  "ANTHROPIC_AUTH_TOKEN",
  "CEREBRAS_API_KEY",
  "CODEX_ACCESS_TOKEN",
  "COHERE_API_KEY",
  "FIREWORKS_API_KEY",
  "GROQ_API_KEY",
  "HF_TOKEN",
  "MISTRAL_API_KEY",
  "OLLAMA_API_KEY",
  "TOGETHER_API_KEY",
  "XAI_API_KEY",
];

const INHERITED = {
  all: ["*"],
  core: [
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TEMP",
    "TMP",
    "TMPDIR",
    "USER",
    "USERNAME",
  ],
  none: [],
};

const DEFAULT_EXCLUDES = ["*KEY*", "*SECRET*", "*TOKEN*"];

/** Filtering a second time changes nothing, so it can run both before and after a login profile. */
export function environmentFilter(settings: Settings): ShellConfig["filterEnvironment"] {
  // A turn may run no command, so the patterns are compiled on first use.
  let filter: ShellConfig["filterEnvironment"] | undefined;
  return (inherited) => {
    filter ??= compileFilter(settings);
    return filter(inherited);
  };
}

function compileFilter(settings: Settings): ShellConfig["filterEnvironment"] {
  const policy = settings.shell_environment_policy ?? {};
  const included = [...(policy.include_only ?? []), ...filterPatterns(policy, "include")];
  const isIncluded = matcher(included.length > 0 ? included : ["*"]);
  const isInherited = matcher(INHERITED[policy.inherit ?? "all"]);
  const isExcluded = matcher([
    ...USUAL_KEY_VARIABLES,
    ...configuredKeyVariables(settings),
    ...(policy.ignore_default_excludes === false ? DEFAULT_EXCLUDES : []),
    ...(policy.exclude ?? []),
    ...filterPatterns(policy, "exclude"),
  ]);

  return (inherited) => {
    const kept = Object.entries(inherited).flatMap(([name, value]) =>
      value !== undefined && isInherited(name) && !isExcluded(name) ? [[name, value] as const] : [],
    );
    const withSet = [...kept, ...Object.entries(policy.set ?? {})];
    return Object.fromEntries(withSet.filter(([name]) => isIncluded(name)));
  };
}

function configuredKeyVariables({ model_providers: providers = {} }: Settings): string[] {
  return Object.values(providers).flatMap((provider) => [
    ...(provider.env_key === undefined ? [] : [provider.env_key]),
    ...Object.values(provider.env_http_headers ?? {}),
  ]);
}

function filterPatterns({ filters = {} }: EnvironmentPolicy, action: "include" | "exclude"): string[] {
  return Object.keys(filters).filter((pattern) => filters[pattern] === action);
}
