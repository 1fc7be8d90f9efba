import { fstatSync } from "node:fs";
import { TiroError } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import { printWarning } from "../terminal-text.ts";

const SILENT_SOCKET_MS = 3000;
const MAX_STDIN_MIB = 16;

/** The prompt: the argument, stdin, or the argument with stdin attached if `attachStdin` is set. */
export async function readPrompt(argument: string | undefined, attachStdin: boolean): Promise<string> {
  if (argument === undefined || argument === "-") {
    if (argument === undefined && process.stdin.isTTY) {
      throw new TiroError('No prompt was given. Run: tiro exec "TASK", or pipe the task in.');
    }
    process.stderr.write("Reading prompt from stdin...\n");
    const text = await readStdin(undefined);
    if (!text?.trim()) throw new TiroError("No prompt provided via stdin.");
    return text;
  }

  const kind = attachStdin ? stdinKind() : "none";
  if (kind === "none") return argument;
  process.stderr.write("Reading additional input from stdin...\n");
  // A parent program often leaves a socket open that it never writes to. A shell pipe is there on purpose.
  const text = await readStdin(kind === "socket" ? SILENT_SOCKET_MS : undefined);
  if (text === undefined) {
    printWarning(
      `stdin was silent for ${SILENT_SOCKET_MS / 1000} s and is ignored. Close it to skip this wait.`,
    );
  }
  return text?.trim() ? `${argument}\n\n<stdin>\n${text.replace(/\n$/, "")}\n</stdin>` : argument;
}

function stdinKind(): "socket" | "stream" | "none" {
  const stats = fstatSync(0);
  if (stats.isSocket()) return "socket";
  return stats.isFIFO() || stats.isFile() ? "stream" : "none";
}

/** Undefined if nothing at all arrives within `patienceMs`. */
export function readStdin(patienceMs: number | undefined): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const giveUp = (): void => {
      process.stdin.destroy();
      resolve(undefined);
    };
    const timer = patienceMs === undefined ? undefined : setTimeout(giveUp, patienceMs);

    process.stdin.on("data", (chunk: Buffer) => {
      clearTimeout(timer);
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_STDIN_MIB * 2 ** 20) {
        process.stdin.destroy(
          new Error(`it holds more than ${MAX_STDIN_MIB} MiB. Put the text in a file and name that`),
        );
      }
    });
    process.stdin.on("error", (error) => reject(new TiroError(`Cannot read stdin: ${error.message}.`)));
    process.stdin.on("end", () => {
      clearTimeout(timer);
      resolve(decodeText(Buffer.concat(chunks)));
    });
  });
}
