// Every slash command, in the groups that the list shows. Their code loads on first use.
import { TiroError } from "../../../base/errors.ts";
import type { CommandInfo } from "../../../protocol/thread-requests.ts";
import type { App } from "../app.ts";
import { echo } from "../transcript/cell.ts";
import { requireIdle, type SlashCommand } from "./command.ts";
import { ELSEWHERE } from "./elsewhere.ts";

type Run = SlashCommand["run"];

/** Makes a command of one function of a module, by its name. */
function lazy<Module>(load: () => Promise<Module>) {
  return <Name extends keyof Module>(name: Module[Name] extends Run ? Name : never): Run =>
    async (app, argument) =>
      ((await load())[name] as Run)(app, argument);
}

const model = lazy(() => import("./model.ts"));
const permissions = lazy(() => import("./permissions.ts"));
const threads = lazy(() => import("./threads.ts"));
const rewind = lazy(() => import("./rewind.ts"));
const review = lazy(() => import("./review.ts"));
const inspect = lazy(() => import("./inspect.ts"));
const agents = lazy(() => import("./agents.ts"));
const voice = lazy(() => import("../voice/talk.ts"));
const feedback = lazy(() => import("./feedback.ts"));
const folder = lazy(() => import("./folder.ts"));
const side = lazy(() => import("./side.ts"));
const approve = lazy(() => import("./approve.ts"));
const composer = lazy(() => import("./composer.ts"));
const config = lazy(() => import("./config.ts"));
const copy = lazy(() => import("./copy.ts"));
const daemon = lazy(() => import("./daemon.ts"));
const display = lazy(() => import("./display.ts"));
const ide = lazy(() => import("../ide/ide.ts"));
const importing = lazy(() => import("./import.ts"));
const keymap = lazy(() => import("./keymap.ts"));
const presets = lazy(() => import("./presets.ts"));
const provider = lazy(() => import("./provider.ts"));
const worktree = lazy(() => import("./worktree.ts"));
const work = lazy(() => import("./work.ts"));

function compact(app: App): void {
  requireIdle(app);
  app.session.send({ type: "compact" }, "/compact");
}

async function help(app: App): Promise<void> {
  (await import("./help.ts")).showHelp(app, slashCommands(app.featureCommands));
}

const GROUPS: Readonly<Record<string, readonly Omit<SlashCommand, "group">[]>> = {
  Settings: [
    { name: "model", summary: "Choose the model, its provider and its effort", run: model("changeModel") },
    { name: "effort", summary: "Choose how hard the model thinks (alt+, alt+.)", run: model("changeEffort") },
    {
      name: "permissions",
      aliases: ["approvals"],
      summary: "Choose what Tiro may do without asking",
      run: permissions("changePermissions"),
    },
    {
      name: "cd",
      aliases: ["pwd"],
      summary: "Show or change the working folder",
      run: folder("changeFolder"),
    },
  ],
  Changes: [
    { name: "review", summary: "Review changes in a read-only thread", run: review("review") },
    {
      name: "rewind",
      summary: "Go back to before a turn (esc esc)",
      run: rewind("rewind"),
    },
  ],
  Thread: [
    { name: "new", aliases: ["clear"], summary: "Start a new thread", run: threads("startNew") },
    { name: "resume", summary: "Go on with a stored thread", run: threads("resume") },
    { name: "fork", summary: "Go on with a copy of this thread", run: threads("fork") },
    { name: "worktree", summary: "Work in a separate git worktree", run: worktree("worktree") },
    { name: "rename", summary: "Name this thread", run: threads("rename") },
    { name: "compact", summary: "Summarise the conversation to free the context", run: compact },
    { name: "copy", summary: "Copy the last answer, or a part of it", run: copy("copy") },
    { name: "export", summary: "Save the thread as Markdown", run: threads("exportThread") },
    {
      name: "side",
      aliases: ["btw"],
      summary: "Ask something that stays out of the thread",
      run: side("side"),
    },
    { name: "recap", summary: "Sum up the thread, and name the next step", run: side("recap") },
    { name: "archive", summary: "Archive this thread, and start a new one", run: threads("archive") },
    { name: "delete", summary: "Delete this thread, and start a new one", run: threads("deleteThread") },
  ],
  Inspect: [
    { name: "status", summary: "Show the settings and what has been spent", run: inspect("status") },
    { name: "context", summary: "Show what fills the context window", run: inspect("context") },
    { name: "why", summary: "Show who decided what in the last turn", run: inspect("why") },
    {
      name: "agents",
      aliases: ["subagents"],
      summary: "List the sub-agents, and open one",
      run: agents("showAgents"),
    },
    { name: "warnings", summary: "Show the warnings of this run", run: inspect("warnings") },
    { name: "ps", summary: "List the commands that are still running", run: work("listProcesses") },
    { name: "stop", summary: "Stop them, or one of them", run: work("stopProcesses") },
  ],
  Prompt: [
    { name: "mention", summary: "Attach a file (@)", run: composer("mention") },
    { name: "presets", summary: "Enter or save a prompt that you use often", run: presets("presets") },
    { name: "ide", summary: "Send your editor's selection with each prompt", run: ide("toggleIde") },
    { name: "voice", summary: "Talk to Tiro, or turn the microphone off", run: voice("toggleVoice") },
  ],
  Terminal: [
    { name: "statusline", summary: "Choose what the status line shows", run: display("changeStatusLine") },
    { name: "title", summary: "Choose what the terminal's title shows", run: display("changeTitle") },
    { name: "theme", summary: "Choose the colours", run: display("changeTheme") },
    { name: "raw", summary: "Print text as it was written, for copying", run: display("toggleRaw") },
    { name: "keymap", summary: "See and change the keys", run: keymap("changeKeymap") },
    { name: "vim", summary: "Turn Vim's keys on or off", run: composer("toggleVim") },
  ],
  Setup: [
    { name: "config", summary: "See and change any setting", run: config("changeSetting") },
    { name: "experimental", summary: "Turn features on or off", run: config("changeFeatures") },
    { name: "fast", summary: "Turn the provider's priority tier on or off", run: provider("toggleFast") },
    { name: "init", summary: "Write an AGENTS.md for this project", run: work("init") },
    { name: "import", summary: "Bring over your setup of Claude Code", run: importing("importSetup") },
    { name: "daemon", summary: "Show, start or stop the background server", run: daemon("manageDaemon") },
    { name: "logout", summary: "Remove the provider's saved key, and quit", run: provider("logout") },
  ],
  More: [
    { name: "approve", summary: "Allow what the automatic reviewer refused", run: approve("approve") },
    { name: "feedback", summary: "Save a redacted bundle for a bug report", run: feedback("feedback") },
    { name: "help", summary: "Show the keys and the commands", run: help },
    { name: "quit", aliases: ["exit"], summary: "Leave Tiro", run: (app) => app.quit() },
  ],
};

const ABOUT_CHANGES = ["diff", "undo", "redo"];
const ORDER = ["Settings", "Changes", "Thread", "Inspect", "Features", "Prompt", "Terminal", "Setup", "More"];

export function slashCommands(offered: readonly CommandInfo[]): SlashCommand[] {
  const own = Object.entries(GROUPS).flatMap(([group, commands]) =>
    commands.map((command) => ({ ...command, group })),
  );
  const features = offered
    .filter(({ name }) => !own.some((command) => command.name === name))
    .map(
      (info): SlashCommand => ({
        ...info,
        aliases: info.name === "memory" ? ["memories"] : [],
        group: ABOUT_CHANGES.includes(info.name) ? "Changes" : "Features",
        run: async (app, argument) => (await import("./work.ts")).runFeatureCommand(app, info.name, argument),
      }),
    );
  return [...features, ...own].sort((a, b) => ORDER.indexOf(a.group) - ORDER.indexOf(b.group));
}

/** Undefined for a message, which may well start with a path. */
export function parseSlash(text: string): { readonly name: string; readonly argument: string } | undefined {
  const [, name, argument = ""] = /^\/([\w:.-]+)(?:\s+(.*))?$/s.exec(text) ?? [];
  return name === undefined ? undefined : { name, argument };
}

export async function runSlash(app: App, name: string, argument: string): Promise<void> {
  const commands = slashCommands(app.featureCommands);
  const command =
    commands.find((each) => each.name === name) ?? commands.find(({ aliases }) => aliases?.includes(name));
  if (!command) {
    const advice = Object.hasOwn(ELSEWHERE, name) ? ELSEWHERE[name] : "Type / to see them all.";
    throw new TiroError(`There is no command /${name}. ${advice}`);
  }
  if (command.group === "Inspect") app.transcript.add(echo(`/${name} ${argument}`));
  await command.run(app, argument);
}
