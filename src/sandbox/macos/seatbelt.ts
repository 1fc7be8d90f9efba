import { once } from "node:events";
import { createServer } from "node:net";
import { withCleanDescriptors } from "../clean-descriptors.ts";
import type { Launch, ProxyListener, Sandbox, SandboxProbe } from "../sandbox.ts";
import { runTrial } from "../trial.ts";
import type { TrustedPrograms } from "../trusted-programs.ts";
import { seatbeltProfile } from "./profile.ts";

// System Integrity Protection guards this path, and keeps DYLD_ variables from acting on it.
const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

export async function probeSeatbelt(programs: TrustedPrograms): Promise<SandboxProbe> {
  const bash = programs.find("bash");
  if (!bash) {
    return {
      obstacle: { cause: "bash was not found outside the writable folders", fix: "Keep /bin read-only" },
    };
  }
  const sandbox = seatbeltSandbox(bash);
  const { succeeded, complaint } = await runTrial(sandbox, bash);
  if (succeeded) return { sandbox };
  const fix = "Seatbelt sandboxes do not nest. Inside another sandbox, pass --sandbox external-sandbox";
  return { obstacle: { cause: `sandbox-exec cannot start (${complaint})`, fix } };
}

export function seatbeltSandbox(bash: string): Sandbox {
  return {
    name: "Seatbelt",
    needsPlaceholders: false,
    listen: listenOnLoopback,
    shortfall: () => undefined,
    wrap(command, confinement, proxyPort): Launch {
      const { text, parameters } = seatbeltProfile(confinement, proxyPort);
      const definitions = [...parameters].map(([name, value]) => `-D${name}=${value}`);
      const argv = [SANDBOX_EXEC, "-p", text, ...definitions, "--", ...command.argv];
      return withCleanDescriptors(bash, { ...command, argv });
    },
    close() {},
  };
}

async function listenOnLoopback(): Promise<ProxyListener> {
  const listener = createServer().listen(0, "127.0.0.1").unref();
  await once(listener, "listening");
  // A failed accept costs one connection, and the listener goes on.
  listener.on("error", () => {});
  return { listener, release: () => listener.close() };
}
