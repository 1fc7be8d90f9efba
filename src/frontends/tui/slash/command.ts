import { TiroError } from "../../../base/errors.ts";
import type { CommandInfo } from "../../../protocol/thread-requests.ts";
import type { App } from "../app.ts";

export interface SlashCommand extends CommandInfo {
  readonly group: string;
  readonly aliases?: readonly string[];
  run(app: App, argument: string): unknown;
}

/** What a command that takes `on`, `off` or nothing makes of a switch. */
export function switchedTo(command: string, argument: string, isOn: boolean): boolean {
  if (!/^(on|off)?$/.test(argument))
    throw new TiroError(`/${command} takes on, off, or nothing to switch it.`);
  return argument === "" ? !isOn : argument === "on";
}

export function requireIdle({ session }: App): void {
  if (session.isBusy) throw new TiroError("A turn is running. Press Esc to stop it, or Tab to queue this.");
}

export function requireStored({ session }: App): void {
  if (session.thread.info.path === null)
    throw new TiroError("This thread is ephemeral, so nothing of it is stored.");
  if (session.prompts.length === 0) throw new TiroError("Nothing has been said in this thread yet.");
}
