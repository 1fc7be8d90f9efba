import type { KnownSetups } from "./linux/probe.ts";
import type { SandboxProbe } from "./sandbox.ts";
import type { TrustedPrograms } from "./trusted-programs.ts";

/** Finds out, by trying it, whether this machine can confine a command. */
export async function openSandbox(
  programs: TrustedPrograms,
  platform: NodeJS.Platform,
  known: KnownSetups = new Map(),
): Promise<SandboxProbe> {
  switch (platform) {
    case "linux":
      return (await import("./linux/probe.ts")).probeLinux(programs, known);
    case "darwin":
      return (await import("./macos/seatbelt.ts")).probeSeatbelt(programs);
    case "win32":
      return {
        obstacle: {
          cause: "Tiro has no sandbox for Windows",
          fix: "Install WSL2 with `wsl --install`, and run Tiro there",
        },
      };
    default:
      return {
        obstacle: { cause: `Tiro has no sandbox for ${platform}`, fix: "Run it on Linux or macOS" },
      };
  }
}
