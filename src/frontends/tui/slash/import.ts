// Bringing over the user's setup of Claude Code.
import { basename } from "node:path";
import { uuidV7 } from "../../../base/ids.ts";
import { isInside } from "../../../base/paths.ts";
import type { ImportEntry, ImportKind } from "../../../protocol/extensions/import.ts";
import type { App } from "../app.ts";
import { type Row, tick } from "../dialogs/checklist.ts";
import { shortPath } from "../format.ts";
import { excerpt, fit, hang, safeLine } from "../layout.ts";
import { dim } from "../style.ts";
import { note, warning } from "../transcript/cell.ts";

const PREVIEW_ROWS = 6;
const NOUNS: Record<ImportKind, string> = {
  instructions: "Instructions",
  settings: "Variable",
  hook: "Hook",
  server: "MCP server",
  command: "Command",
  agent: "Sub-agent",
  conversation: "Conversation",
};
const NEXT_STEPS: Partial<Record<ImportKind, string>> = {
  server: "A new thread starts your MCP servers (/new).",
  hook: "A hook runs once you trust it: tiro hooks trust",
  command: "A command is now a skill: type $ and its name.",
  conversation: "/resume lists the conversations.",
};

export async function importSetup(app: App): Promise<void> {
  const { ui, client, config, transcript } = app;
  const { entries, notes } = await ui.waitFor("Looking", client.request("planImport", { config }));
  if (notes.length > 0) transcript.add(note(notes.join("\n")));
  if (entries.length === 0)
    return transcript.add(
      note("Nothing of Claude Code's needs importing. Tiro reads its skills where they lie."),
    );

  const choices = await tick(ui, {
    title: "Import from Claude Code",
    rows: entries.map((entry) => rowOf(entry, app)),
    verb: "import",
    // A second Enter, typed while it was looking, must not import what has not been seen.
    isUnasked: true,
    preview: (width, _ticked, { source, target, detail }) => [
      ...hang(dim("  From "), shortPath(source), width),
      ...hang(dim("  To   "), shortPath(target), width),
      ...hang("  ", fit(safeLine(detail), PREVIEW_ROWS * width), width),
    ],
  });
  if (choices?.length) await run(app, choices);
}

function rowOf(entry: ImportEntry, { setup }: App): Row<ImportEntry> {
  const { kind, name, project, detail, cwd } = entry;
  return {
    label: `${NOUNS[kind]}${cwd ? "" : ` ${safeLine(name)}`}${project ? " (project)" : ""}`,
    detail: excerpt(detail),
    value: entry,
    isTicked: cwd === undefined || isInside(cwd, setup.projectRoot),
  };
}

async function run({ client, config, transcript }: App, choices: readonly ImportEntry[]): Promise<void> {
  const outcomes = await client.request("runImport", { config, choices });
  const done = choices.filter((_choice, index) => outcomes[index]?.error === null);
  const steps = new Set(done.flatMap(({ kind }) => NEXT_STEPS[kind] ?? []));
  if (done.some(({ source }) => basename(source) === ".mcp.json"))
    steps.add("A server of .mcp.json is off until you set its enabled = true in .tiro/config.toml.");
  transcript.add(note([`Imported ${done.length} of ${choices.length}`, ...steps].join("\n")));
  for (const { source, error } of outcomes)
    if (error) transcript.add(warning(`${source} was not imported. ${error}`));
  await client.request("recordImport", { id: uuidV7(), provider: null, outcomes });
}
