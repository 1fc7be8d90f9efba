// Holds each figure in docs/limits.md to the source. Most limits are private to their files, so it reads the text.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const ROOT = new URL("../../", import.meta.url);
const MIB = 2 ** 20;
const UNITS = { KiB: 2 ** 10, MiB: MIB, GiB: 2 ** 30, MB: 1e6 };

/** For the start of each row, its figures in order: where each is under src/, and its name. */
const SOURCES = {
  "A prompt": ["context/ MAX_TEXT_CHARACTERS"],
  "Standard input": ["frontends/ MAX_STDIN_MIB"],
  "An image file": ["base/ MAX_FILE_MIB"],
  "The images of one message": ["context/ MAX_ATTACHED_MIB"],
  "An image's area": ["context/ MAX_MEGAPIXELS"],
  "An image as it is sent": ["context/images/ MAX_SIDE", "context/images/ MAX_BYTES"],
  "The audio of one message": ["context/audio/ MAX_AUDIO_MIB"],
  "A file mentioned": ["engine/requests/ MAX_FILE_BYTES", "engine/requests/ MAX_ATTACHED_LENGTH"],
  "A goal's objective": ["features/goals/ MAX_OBJECTIVE_LENGTH"],
  "A file added to a feedback": ["features/feedback/ MAX_EXTRA_MB"],
  "A paste": ["frontends/tui/terminal/ MAX_PASTE_MIB"],
  "The draft that an editor": ["frontends/tui/composer/ MAX_DRAFT_MIB"],
  "An editor's answer": [
    "frontends/tui/ide/ MAX_ANSWER_MIB",
    "frontends/tui/ide/ MAX_TABS",
    "frontends/tui/ide/ MAX_TOKENS",
  ],
  "Messages in a thread's queue": ["store/details/ MAX_QUEUED_MESSAGES"],
  "A config": ["base/ MAX_SETTINGS_MIB"],
  "A rules file": ["permissions/ MAX_RULES_MIB", "permissions/starlark/ MAX_STEPS"],
  "One `AGENTS.md`": ["base/ MAX_FILE_MIB"],
  "The project's `AGENTS.md`": ["config/ project_doc_max_bytes"],
  "A skill's": ["features/skills/ MAX_FILE_BYTES"],
  "A folder of skills": ["features/skills/ MAX_FOLDERS", "features/skills/ MAX_DEPTH"],
  "A plugin": ["features/plugins/ MAX_PLUGIN_BYTES", "features/plugins/tree MAX_ENTRIES"],
  "A hook's output": ["features/hooks/ MAX_OUTPUT_CHARACTERS"],
  "A hook's timeout": ["features/hooks/ MAX_TIMEOUT_SECONDS"],
  "A memory note": ["features/memory/ MAX_NOTE_BYTES", "features/memory/ MAX_NOTES"],
  "A memory summary": ["features/memory/ MAX_TOKENS"],
  "A preset": ["frontends/tui/slash/presets MAX_CHARACTERS"],
  "The keys of one action": ["frontends/tui/keys/ MAX_KEYS"],
  "An imported conversation": ["features/import/conversations MAX_FILE_MIB"],
  "A folder of imported": ["features/import/place MAX_FILES", "features/import/place MAX_DEPTH"],
  "One event of a reply": ["model/ LARGEST_FRAME_MB"],
  "One reply": ["model/ MAX_REPLY_MIB"],
  "A generated image": ["model/ LONGEST_SIDE_ANSWER"],
  "Nesting of JSON": ["base/ MAX_NESTING"],
  "Keep-alives": ["model/ IDLE_TIMEOUTS"],
  "A server's list of models": ["model/catalog/ LONGEST_ANSWER"],
  "The output of a provider's": ["model/ LONGEST_OUTPUT"],
  "A patch": ["patch/ MAX_PATCH_MIB"],
  "A file that is patched": ["base/ MAX_FILE_MIB"],
  "The files that one patch": ["tools/ MAX_PATCHED_MIB"],
  // The kernel's own limit, MAX_ARG_STRLEN.
  "A command's script": [131_072],
  "The substitutions of a script": ["permissions/shell/ MAX_REREAD_CHARACTERS"],
  "A typed line": ["permissions/shell/ MAX_LINE_BYTES"],
  "A tool's result": ["model/ DEFAULT_TOOL_OUTPUT_TOKENS"],
  "A command's output in memory": ["tools/ KEPT_BYTES"],
  "A command's output on disk": ["store/ MAX_FILE_MIB", "environment/remote/ MAX_FILE_MIB"],
  "Commands that stay running": ["tools/ MAX_SESSIONS"],
  "A code-mode cell": ["memoryBytes", "outputBytes", "calls"].map(
    (key) => `features/code-mode/limits ${key}`,
  ),
  "A message from an MCP server": ["features/mcp/ MAX_MESSAGE_MIB"],
  "An MCP server's list": ["features/mcp/connection MAX_PAGES"],
  "The output of an MCP server's helper": [
    "features/mcp/ LONGEST_OUTPUT_KIB",
    "features/mcp/headers-helper TIMEOUT_SEC",
  ],
  "The MCP tools of plugins": ["features/mcp/ PLUGIN_TOOL_BYTES", "features/mcp/ PLUGIN_TOTAL_BYTES"],
  "Sub-agents in memory": ["features/agents/settings given"],
  "The depth of sub-agents": ["features/agents/ max_depth"],
  "Patches of sub-agents": ["features/checkpoints/ MAX_LATER_CHECKPOINTS"],
  "Turns of a goal": ["features/goals/ MAX_UNBUDGETED_TURNS"],
  "Matches of a sandbox glob": ["sandbox/ MAX_MATCHES", "sandbox/ MAX_ENTRIES"],
  "A command's connections": ["sandbox/proxy/ MAX_CONNECTIONS"],
  "A message to the app server": ["frontends/app-server/ MAX_MESSAGE_BYTES"],
  "A client's open requests": ["frontends/app-server/ MAX_OPEN_REQUESTS"],
  "A client's running commands": ["frontends/app-server/ MAX_CLIENT_COMMANDS"],
  "Paths in each list": ["frontends/app-server/ MAX_GRANTED_PATHS"],
  "A project of the app server": ["store/details/ MAX_PROJECT_BYTES"],
  "The items that a voice": ["features/voice/ MAX_INITIAL_ITEMS"],
  "A message to the ACP": ["frontends/common/ lineBytes"],
  "A message to or from a remote": ["environment/remote/ MAX_MESSAGE_MIB"],
  "A chain of Codex forks": ["store/ MAX_FORK_DEPTH"],
  "A line of a rollout": ["store/ MAX_LINE_MIB"],
  "A compressed rollout": ["store/ MAX_UNPACKED_MIB"],
  "A label": ["base/ MAX_FILE_MIB"],
  "The record of a checkpoint": ["base/ MAX_RECORD_MIB"],
  "Saved output": ["store/ output_max_mib"],
  "A file in a checkpoint": [
    "features/checkpoints/ max_file_mb",
    "environment/checkpoints/ LARGEST_FILE_BYTES",
  ],
  "Files and folders in a checkpoint": ["features/checkpoints/ max_files"],
  "A folder that a turn made": ["environment/ MAX_NEW_FOLDER_ENTRIES", "environment/ MAX_NEW_FOLDER_BYTES"],
  "The store of checkpoints": ["features/checkpoints/ max_store_mb"],
};

const read = (path) => readFileSync(new URL(path, ROOT), "utf8");
const sourceFiles = readdirSync(new URL("src", ROOT), { recursive: true }).filter((path) =>
  path.endsWith(".ts"),
);

/** The product that a constant, a field or a default is set to. The first, if there are several. */
function limitIn(source) {
  if (typeof source === "number") return source;
  const [place, name] = source.split(" ");
  const setting = new RegExp(`\\b${name}(?: =|:| \\?\\?) (\\d[\\d_]*(?: \\*\\*? \\w+)*)[;,) ]`);
  const texts = sourceFiles.filter((path) => path.startsWith(place)).map((path) => read(`src/${path}`));
  const [, product] =
    setting.exec(texts.join("\n")) ?? expect.unreachable(`src/${place} does not set ${name}`);
  const factors = product.split(" * ").map(factorOf);
  return factors.reduce((a, b) => a * b, unitOf(name));
}

function factorOf(text) {
  const [base, exponent = "1"] = text.split(" ** ");
  return /^M(IB|EBIBYTE)$/.test(base) ? MIB : numberOf(base) ** numberOf(exponent);
}

function unitOf(name) {
  if (/_kib$/i.test(name)) return UNITS.KiB;
  return /_mi?b$/i.test(name) ? MIB : 1;
}

const numberOf = (digits) => Number(digits.replace(/[_,]/g, ""));

function figuresIn(cell) {
  const figures = cell.matchAll(/\b(\d+(?:[,.]\d+)*)(?: (KiB|MiB|GiB|MB)\b)?/g);
  return Array.from(figures, ([, digits, unit]) => numberOf(digits) * (UNITS[unit] ?? 1));
}

test("the manual states each limit as the code has it", () => {
  const rows = Array.from(read("docs/limits.md").matchAll(/^\| ([^|*]+) \| ([^|]+) \|/gm)).slice(1);
  const stated = rows.map(([, input, limit]) => [
    Object.keys(SOURCES).find((start) => input.startsWith(start)) ?? input,
    figuresIn(limit),
  ]);
  expect(stated).toEqual(Object.entries(SOURCES).map(([start, sources]) => [start, sources.map(limitIn)]));
});
