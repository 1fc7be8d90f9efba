import closeDescriptors from "./close-descriptors.bash";
import type { Launch } from "./sandbox.ts";

/** The launch that runs `command` with no descriptor open but the standard three. */
export function withCleanDescriptors(bash: string, command: Launch): Launch {
  // With -p, this first shell leaves BASH_ENV to the command's own.
  const launcher = [bash, "--norc", "-p", "-c", `${closeDescriptors}\nexec "$@"`, "tiro"];
  return { ...command, argv: [...launcher, ...command.argv] };
}
