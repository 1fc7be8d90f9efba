export const BYPASS = { flags: { hooks: { bypass_trust: true }, sandbox_mode: "danger-full-access" } };

/** `events` maps each event to its handlers: commands, or objects with a `command` and perhaps a `matcher`. */
export function writeHooks(w, events, file = "~/.codex/hooks.json") {
  const groupOf = (handler) => {
    const { matcher, ...rest } = typeof handler === "string" ? { command: handler } : handler;
    return { matcher, hooks: [{ type: "command", ...rest }] };
  };
  const hooks = Object.entries(events).map(([event, handlers]) => [event, [handlers].flat().map(groupOf)]);
  return w.write(file, JSON.stringify({ hooks: Object.fromEntries(hooks) }));
}

export const printing = (output) => `echo '${JSON.stringify(output)}'`;
export const specific = (fields) => printing({ hookSpecificOutput: fields });
export const warningsOf = ({ seen }) =>
  seen.filter(({ type }) => type === "warning").map(({ message }) => message);
