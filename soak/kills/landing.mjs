// Tells where a kill landed, from what the run left behind.

const PATCH_STAGES = [
  "patch: writing new files",
  "patch: writing new files",
  "patch: renaming",
  "patch: removing old files",
];

/** `modelState` is what the model was last doing. `heldRecords` are the records of patches from before the run. */
export function landingOf(machine, run, modelState, heldRecords) {
  const record = machine.namesIn("~/.tiro/patches").find((name) => name.startsWith(`${run.child.pid}.`));
  if (record && heldRecords.some((name) => name.endsWith(record.slice(record.lastIndexOf(".")))))
    return "rolling back a patch";
  if (record) return PATCH_STAGES[machine.read(`~/.tiro/patches/${record}`).split("\n").length - 1];

  if (run.events.length === 0) return "start, before the thread opens";
  if (run.events.at(-1).type === "turn.completed") return "exit";
  const ended = new Set(run.items.map(({ id }) => id));
  const open = run.events.find(({ type, item }) => type === "item.started" && !ended.has(item.id))?.item;
  if (open) return open.type === "file_change" ? "patch: before or after its writes" : "command";
  return modelState;
}
