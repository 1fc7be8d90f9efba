// `/ide`: each prompt tells the model what the user has open and selected in their editor.
import { join } from "node:path";
import { describeError, TiroError } from "../../../base/errors.ts";
import { findHomes } from "../../../config/homes.ts";
import { truncateMiddle } from "../../../context/truncate.ts";
import type { App } from "../app.ts";
import { switchedTo } from "../slash/command.ts";
import { note, warning } from "../transcript/cell.ts";
import { askEditor, type EditorState } from "./ask-editor.ts";

/** Below what the engine takes for one entry of context. */
const MAX_TOKENS = 9000;
const MAX_TABS = 50;

export async function toggleIde(app: App, argument: string): Promise<void> {
  if (!switchedTo("ide", argument, app.ide?.isOn ?? false)) {
    // An empty text takes back what the model was told.
    app.ide &&= { isOn: false, describe: async () => "" };
    return app.transcript.add(note("Prompts no longer tell of your editor"));
  }
  await app.ui.waitFor("Asking the editor", look(app));
  const goWithout = (error: unknown): string => {
    app.transcript.add(warning(`${describeError(error)} This prompt goes without it.`));
    return "";
  };
  app.ide = { isOn: true, describe: () => look(app).catch(goWithout) };
  app.transcript.add(
    note("Each prompt now tells of your editor's open files and its selection. /ide ends that."),
  );
}

async function look({ session }: App): Promise<string> {
  try {
    return inWords(
      await askEditor(join(findHomes(process.env).codex, "ipc", "ipc.sock"), session.thread.info.cwd),
    );
  } catch (error) {
    throw new TiroError(
      `Cannot ask the editor: ${describeError(error)}. Open this folder in one that has Codex's extension.`,
    );
  }
}

function inWords({ activeFile, openTabs }: EditorState): string {
  const tabs = openTabs.slice(0, MAX_TABS).map(({ path }) => path);
  const { selection, activeSelectionContent: selected } = activeFile ?? {};
  const lines = selection ? `, lines ${selection.start.line + 1} to ${selection.end.line + 1}` : "";
  const text = [
    tabs.length > 0 && `Open in the user's editor: ${tabs.join(", ")}`,
    activeFile && `In view: ${activeFile.path}`,
    selected && `Selected${lines}:\n${selected}`,
  ]
    .filter(Boolean)
    .join("\n");
  return truncateMiddle(text, MAX_TOKENS);
}
