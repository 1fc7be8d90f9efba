import { spawnSync } from "node:child_process";

/** Why the real sandbox cannot be tested here, if it cannot. */
export function whyNoSandbox() {
  const probe = spawnSync("bwrap", ["--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "true"]);
  return probe.status !== 0 && `needs a working bubblewrap: ${probe.error?.code ?? probe.stderr}`;
}

/** Runs once before all tests. The default reporter counts skipped tests, but does not say why. */
export function setup() {
  const reason = whyNoSandbox();
  if (reason) console.warn(`Every sandbox test ${process.env.CI ? "fails" : "is skipped"}: it ${reason}`);
}
