// Loopback is the agents' only network: nothing leaves the machine, and no remote server adds to a timing.
import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";

const RAISE_LOOPBACK = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];

function unshareArguments(command) {
  if (process.getuid() === 0) return ["--net", ...RAISE_LOOPBACK, ...command];

  // An ordinary user needs capabilities to raise loopback, and bubblewrap refuses to start with them.
  const userNamespace = ["--user", "--map-current-user", "--keep-caps"];
  const dropCapabilities = ["setpriv", "--inh-caps=-all", "--ambient-caps=-all"];
  return [...userNamespace, "--net", ...RAISE_LOOPBACK, ...dropCapabilities, ...command];
}

/** Runs `command` in a new network namespace and returns its exit code. */
export function runWithLoopbackOnly(command) {
  const probe = spawnSync("unshare", unshareArguments(["true"]), { encoding: "utf8" });
  if (probe.status !== 0) {
    const cause = probe.error?.message ?? probe.stderr.trim();
    throw new Error(
      `Codex is only run without a network, and no network namespace could be made (${cause}).\n` +
        "Install util-linux and iproute2, and allow user namespaces or run as root.",
    );
  }
  return spawnSync("unshare", unshareArguments(command), { stdio: "inherit" }).status ?? 2;
}

export function requireLoopbackOnly() {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some((address) => !address.internal)) {
    throw new Error("Codex is only run without a network. Start the benchmark with `npm run bench`.");
  }
}
