// The commands about the work in hand, and those that features offer.
import { TiroError } from "../../../base/errors.ts";
import type { App } from "../app.ts";
import { page } from "../dialogs/pager.ts";
import { plural } from "../format.ts";
import { columns, excerpt, hang, safe } from "../layout.ts";
import { cyan } from "../style.ts";
import { echo, note } from "../transcript/cell.ts";
import { scriptOf } from "../transcript/command.ts";
import { diffLines } from "../transcript/diff.ts";
import { answerLines } from "../transcript/markdown.ts";
import INIT_PROMPT from "./init.md";

export function init({ session }: App): void {
  session.send({ type: "input", input: [{ type: "text", text: INIT_PROMPT.trim() }] }, "/init");
}

export async function listProcesses({ session, transcript }: App): Promise<void> {
  const running = await session.thread.request("listProcesses", {});
  const rows = running.map(({ id, command }) => [cyan(String(id)), excerpt(scriptOf(command))] as const);
  transcript.add(rows.length === 0 ? note("No command is running.") : ({ width }) => columns(rows, width));
}

export async function background({ session, transcript }: App): Promise<void> {
  const itemIds = await session.thread.request("backgroundProcesses", {});
  transcript.sendToBackground(itemIds);
  const moved = `Put ${plural(itemIds.length, "command")} in the background (/ps, /stop)`;
  transcript.add(note(itemIds.length > 0 ? moved : "The model is not waiting for a command."));
}

export async function stopProcesses({ session, transcript }: App, id: string): Promise<void> {
  if (!/^\d*$/.test(id))
    throw new TiroError("/stop takes the number that /ps shows, or nothing to stop them all.");
  const stopped = await session.thread.request("stopProcesses", id === "" ? {} : { id: Number(id) });
  transcript.add(note(`Stopped ${plural(stopped.length, "command")}`));
}

export async function runFeatureCommand(
  { session, ui, transcript }: App,
  name: string,
  argument: string,
): Promise<void> {
  const { type, text } = await session.thread.request("runCommand", { name, argument });
  if (type === "text" || type === "markdown") transcript.add(echo(`/${name} ${argument}`));
  if (type === "input")
    session.send({ type, input: [{ type: "text", text }] }, `/${name} ${argument}`.trim());
  else if (text.trim() === "") transcript.add(note(type === "diff" ? "Nothing has changed." : "Done"));
  else if (type === "diff") await page(ui, { title: "Changes", lines: (width) => diffLines(text, width) });
  else if (type === "markdown") transcript.add((view) => answerLines(text, view));
  else transcript.add(({ width }) => hang("  ", safe(text.trimEnd()), width));
}
