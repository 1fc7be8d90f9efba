import type { Command } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";

const OWN_FLAGS: readonly FlagName[] = ["uncommitted", "base", "commit", "title", "format", "fail-on"];

/** A review is a run of `exec`, and takes the flags that every such run does. */
export function reviewCommands(runFlags: readonly FlagName[]): Command[] {
  return [["review"], ["exec", "review"]].map((path) => ({
    path,
    usage: "(--uncommitted | --base BRANCH | --commit SHA | INSTRUCTIONS)",
    summary: "Review changes in a read-only sandbox, and print the findings",
    flags: [...OWN_FLAGS, ...runFlags],
    operands: 1,
    load: async () => (await import("../exec/exec.ts")).exec,
  }));
}
