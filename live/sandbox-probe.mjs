// Shows that a command was sandboxed, whatever the model wrote. Bash runs the probe before the command, in
// the same process: it tries to write outside the workspace, and logs the outcome with the command's text.

const LOG = ".sandbox-probe.log";

const PROBE = `
if { : > "$PROBE_OUTSIDE"; } 2> /dev/null; then probe_outcome=free; else probe_outcome=confined; fi
printf '%s %s\\0' "$probe_outcome" "$BASH_EXECUTION_STRING" >> "$PROBE_LOG"
unset BASH_ENV
`;

/** Returns the config tables that turn the probe on. */
export function installProbe(world) {
  world.write(".git/info/exclude", `${LOG}\n`);
  return [
    "[shell_environment_policy.set]",
    `BASH_ENV = "${world.write("../probe.sh", PROBE)}"`,
    `PROBE_OUTSIDE = "${world.path("../outside")}"`,
    `PROBE_LOG = "${world.path(LOG)}"`,
  ].join("\n");
}

/** The commands that ran, each as `{command, confined}`. */
export function probedCommands(world) {
  if (!world.exists(LOG)) return [];
  const records = world.read(LOG).split("\0").filter(Boolean);
  return records.map((record) => {
    const [outcome, ...words] = record.split(" ");
    return { command: words.join(" "), confined: outcome === "confined" };
  });
}
