import { TiroError } from "../../base/errors.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { runToEnd } from "../../sandbox/run-to-end.ts";
import type { TrustedPrograms } from "../../sandbox/trusted-programs.ts";

const RUN_NOTHING: readonly Setting[] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["submodule.recurse", "false"],
];

type Setting = readonly [key: string, value: string];

/** Runs git in a user's repository without running any hook, filter, fsmonitor or transport that it names. */
export async function runGit(
  programs: TrustedPrograms,
  env: ProcessEnv,
  cwd: string,
  args: readonly string[],
): Promise<string> {
  const git = programs.find("git");
  if (!git) throw new TiroError("git was not found outside the writable folders. Install it.");
  const run = (gitArgs: readonly string[], settings: readonly Setting[]): ReturnType<typeof runToEnd> => {
    // HOME stays, for the user's safe.directory list.
    const variables = { ...programs.environment, HOME: env.HOME ?? "/", GIT_ALLOW_PROTOCOL: "none" };
    return runToEnd({ argv: [git, ...gitArgs], env: { ...variables, ...asVariables(settings) }, cwd });
  };

  const filterKeys = await run(
    ["config", "--null", "--name-only", "--get-regexp", "^filter\\."],
    RUN_NOTHING,
  );
  const noFilters = filterKeys.stdout.split("\0").flatMap((key): Setting[] => (key ? [[key, ""]] : []));
  const { succeeded, stdout, complaint } = await run(args, [...RUN_NOTHING, ...noFilters]);
  if (!succeeded) throw new TiroError(`git ${args[0]} failed in ${cwd}: ${complaint}`);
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
