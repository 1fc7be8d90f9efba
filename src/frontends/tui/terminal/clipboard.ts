import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { TiroError } from "../../../base/errors.ts";
import type { Terminal } from "./terminal.ts";

type Program = readonly [name: string, ...args: string[]];

/** Not the PATH, which may lead into the workspace. */
const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/run/current-system/sw/bin"];
const LIMITS = { timeout: 5000, maxBuffer: 64 * 2 ** 20 };
const PNG_START = "89504e47";

/** The programs of this desktop, if there is one. */
function desktop(): { readonly copy: Program; readonly pasteImage: Program } | undefined {
  if (process.platform === "darwin")
    return { copy: ["pbcopy"], pasteImage: ["osascript", "-e", "the clipboard as «class PNGf»"] };
  if (process.env.WAYLAND_DISPLAY)
    return { copy: ["wl-copy"], pasteImage: ["wl-paste", "--type", "image/png"] };
  const xclip = ["xclip", "-selection", "clipboard"] as const;
  return process.env.DISPLAY ? { copy: xclip, pasteImage: [...xclip, "-t", "image/png", "-o"] } : undefined;
}

function located(program: Program | undefined): { path: string; args: string[] } | undefined {
  if (!program) return undefined;
  const [name, ...args] = program;
  const path = SYSTEM_FOLDERS.map((folder) => `${folder}/${name}`).find(existsSync);
  return path === undefined ? undefined : { path, args };
}

/** Through the terminal, which also works over SSH, and through the desktop, for terminals that refuse. */
export function copyText(terminal: Terminal, text: string): void {
  terminal.send(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  const program = located(desktop()?.copy);
  if (!program) return;
  const child = spawn(program.path, program.args, { stdio: ["pipe", "ignore", "ignore"] });
  child
    .on("error", () => {})
    .stdin.on("error", () => {})
    .end(text);
}

/** As a data URL. */
export async function clipboardImage(): Promise<string> {
  const program = located(desktop()?.pasteImage);
  if (!program)
    throw new TiroError(
      "The clipboard cannot be read here (Linux needs wl-paste or xclip). Paste the image's path.",
    );
  const output = await new Promise<Buffer>((resolve) => {
    execFile(program.path, program.args, { ...LIMITS, encoding: "buffer" }, (_error, stdout) =>
      resolve(stdout),
    );
  });
  const hex = process.platform === "darwin" ? /PNGf([\dA-F]+)/.exec(output.toString())?.[1] : undefined;
  const image = hex === undefined ? output : Buffer.from(hex, "hex");
  if (image.toString("hex", 0, 4) !== PNG_START) throw new TiroError("The clipboard holds no image.");
  return `data:image/png;base64,${image.toString("base64")}`;
}
