// What happens on either side of bubblewrap to give the command its words, its variables and its signals.
import { accessTo, type Confinement } from "../confinement.ts";
import type { Launch } from "../sandbox.ts";
import { carriedVariables, variablesOf } from "./carried-environment.ts";
import { type Landlock, landlockCommand, type Ruleset } from "./landlock.ts";
import { envRunsWords } from "./orders.ts";
import unpackEnvironment from "./unpack-environment.bash";

export interface Helpers {
  /** An `env` with `--default-signal` and `-S`. Without it, Ctrl-C ends the sandbox before the command can react. */
  readonly signalRestorer: string | undefined;
  /** Without it, a command's own unix sockets cannot be told from others. */
  readonly landlock: Landlock | undefined;
}

interface Handover {
  /** Lines for the shell that starts bubblewrap. */
  readonly script: readonly string[];
  readonly options: readonly string[];
  /** What bubblewrap runs. */
  readonly argv: readonly string[];
}

interface HandoverByOrders extends Handover {
  readonly variables: readonly [string, string][];
}

const IGNORE_SIGNALS = "trap '' INT QUIT TERM";
const RESTORE_SIGNALS = "--default-signal=INT,QUIT,TERM";
// The orders come on the input, and the command gets none.
const AWAIT_ORDERS = { script: [IGNORE_SIGNALS, "exec 8<&0 </dev/null"], options: ["--args", "8"] };

/** For a launch that has the command's words on its command line, and carries its variables. */
export function handover(
  helpers: Helpers,
  { argv }: Launch,
  confinement: Confinement,
  ruleset: Ruleset | undefined,
): Handover {
  // Perl unpacks the variables itself, once the ruleset holds.
  if (helpers.landlock && ruleset) {
    const perl = landlockCommand(helpers.landlock, ruleset);
    return { script: [IGNORE_SIGNALS], options: [], argv: [...perl, ...argv] };
  }
  const options = ["--args", "8"];
  const env = visibleRestorer(helpers, confinement);
  return env
    ? { script: [IGNORE_SIGNALS, unpackEnvironment], options, argv: [env, RESTORE_SIGNALS, "--", ...argv] }
    : { script: [unpackEnvironment], options, argv };
}

/** For a launch that waits for its orders, if a program in the sandbox can take the words from them. */
export function handoverByOrders(
  helpers: Helpers,
  command: Launch,
  confinement: Confinement,
  ruleset: Ruleset | undefined,
): HandoverByOrders | undefined {
  if (helpers.landlock && ruleset) {
    const argv = landlockCommand(helpers.landlock, ruleset);
    return { ...AWAIT_ORDERS, argv, variables: carriedVariables(command) };
  }
  const env = visibleRestorer(helpers, confinement);
  // Not every `env` keeps an empty word.
  if (!env || command.argv.includes("")) return undefined;
  const argv = [env, RESTORE_SIGNALS, "-S", envRunsWords(command.argv.length)];
  return { ...AWAIT_ORDERS, argv, variables: variablesOf(command) };
}

function visibleRestorer({ signalRestorer }: Helpers, confinement: Confinement): string | undefined {
  return signalRestorer && accessTo(confinement, signalRestorer) !== "deny" ? signalRestorer : undefined;
}
