import { execFile } from "node:child_process";
import type { Launch } from "./sandbox.ts";

export interface Finished {
  readonly succeeded: boolean;
  readonly stdout: string;
  /** What it wrote to stderr; or, if it wrote nothing and failed, why. */
  readonly complaint: string;
}

/** Runs one of Tiro's own short-lived programs. */
export function runToEnd({ argv: [program = "", ...args], env, cwd }: Launch): Promise<Finished> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { env, cwd }, (error, stdout, stderr) => {
      const complaint = stderr.trim() || (error ? `${program} ended with ${error.code ?? error.signal}` : "");
      resolve({ succeeded: !error, stdout, complaint });
    });
    child.stdin?.end();
  });
}
