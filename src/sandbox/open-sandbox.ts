import type { SandboxProbe } from "./sandbox.ts";
import type { TrustedPrograms } from "./trusted-programs.ts";

/** Finds out, by trying it, whether this machine can confine a command. */
export async function openSandbox(programs: TrustedPrograms): Promise<SandboxProbe> {
  if (process.platform !== "linux") {
    return { problem: "Tiro has no sandbox for this system. Run it on Linux, in WSL2 or in a container" };
  }
  const { probeBubblewrap } = await import("./linux/probe.ts");
  return probeBubblewrap(programs);
}
