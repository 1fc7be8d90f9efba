import { execFile } from "node:child_process";
import { TiroError } from "../../base/errors.ts";
import type { ProcessEnv } from "../../config/config.ts";
import type { TrustedPrograms } from "../../sandbox/trusted-programs.ts";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

const RUN_NOTHING: readonly Setting[] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["submodule.recurse", "false"],
];

type Setting = readonly [key: string, value: string];

export interface GitOptions {
  readonly input?: string;
  /** An index to use in place of the repository's. */
  readonly index?: string;
}

/** Runs git in a user's repository without running any hook, filter, fsmonitor or transport that it names. */
export async function runGit(
  programs: TrustedPrograms,
  env: ProcessEnv,
  cwd: string,
  args: readonly string[],
  { input, index }: GitOptions = {},
): Promise<string> {
  const git = programs.find("git");
  if (!git) throw new TiroError("git was not found outside the writable folders. Install it.");
  // HOME stays, for the user's safe.directory list.
  const variables = {
    ...programs.environment,
    HOME: env.HOME ?? "/",
    GIT_ALLOW_PROTOCOL: "none",
    GIT_INDEX_FILE: index,
  };
  const run = (gitArgs: readonly string[], settings: readonly Setting[], stdin?: string) =>
    new Promise<{ stdout: string; complaint: string | undefined }>((resolve) => {
      const options = { env: { ...variables, ...asVariables(settings) }, cwd, maxBuffer: MAX_OUTPUT_BYTES };
      const child = execFile(git, gitArgs, options, (error, stdout, stderr) =>
        resolve({ stdout, complaint: error ? stderr.trim() || error.message : undefined }),
      );
      // A git that fails early stops reading, and its complaint says more than the broken pipe.
      child.stdin?.on("error", () => undefined).end(stdin);
    });

  const filterKeys = await run(
    ["config", "--null", "--name-only", "--get-regexp", "^filter\\."],
    RUN_NOTHING,
  );
  const noFilters = filterKeys.stdout.split("\0").flatMap((key): Setting[] => (key ? [[key, ""]] : []));
  const { stdout, complaint } = await run(args, [...RUN_NOTHING, ...noFilters], input);
  if (complaint !== undefined) throw new TiroError(`git ${args[0]} failed in ${cwd}: ${complaint}`);
  return stdout;
}

/** Unlike `-c`, variables can set a key that has `=` in it. */
function asVariables(settings: readonly Setting[]): Record<string, string> {
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(settings.length) };
}
