// The exact steps that give this Linux machine what the sandbox needs.
import { readFileSync } from "node:fs";

/** The trimmed text of a file, or undefined if it cannot be read. */
type ReadFile = (path: string) => string | undefined;

/** By the names in the ID and ID_LIKE fields of os-release. */
const INSTALL_COMMANDS: ReadonlyMap<string, string> = new Map([
  ["debian", "sudo apt install "],
  ["ubuntu", "sudo apt install "],
  ["fedora", "sudo dnf install "],
  ["rhel", "sudo dnf install "],
  ["arch", "sudo pacman -S "],
  ["alpine", "sudo apk add "],
  ["suse", "sudo zypper install "],
  ["void", "sudo xbps-install "],
  ["gentoo", "sudo emerge "],
  ["nixos", "nix-env -iA nixos."],
]);

const APPARMOR_STEPS = [
  "sudo apt install apparmor-profiles",
  "sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/",
  "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
];

/** Kernel settings that turn user namespaces off at 0, each with a value that turns them on. */
const NAMESPACE_SWITCHES = [
  { setting: "kernel.unprivileged_userns_clone", on: 1 },
  { setting: "user.max_user_namespaces", on: 15_000 },
];

export function readSystemFile(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return undefined;
  }
}

export function installFix(packageName: string, read: ReadFile): string {
  const release = read("/etc/os-release") ?? read("/usr/lib/os-release") ?? "";
  const namesIn = (field: string): string[] =>
    new RegExp(`^${field}=(.*)`, "m").exec(release)?.[1]?.match(/[\w.-]+/g) ?? [];
  const [command] = [...namesIn("ID"), ...namesIn("ID_LIKE")].flatMap((id) => INSTALL_COMMANDS.get(id) ?? []);
  return command ? `Install it with \`${command}${packageName}\`` : `Install the ${packageName} package`;
}

/** For a bubblewrap that is installed and cannot make its namespaces. */
export function namespaceFix(read: ReadFile): string {
  const sysctl = (setting: string): string | undefined => read(`/proc/sys/${setting.replaceAll(".", "/")}`);

  // First, since a container shows its host's settings and cannot change them.
  if (isInContainer(read)) {
    return (
      "This container forbids user namespaces. If it is itself the sandbox, pass --sandbox external-sandbox; " +
      "or else start it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`"
    );
  }
  if (read("/proc/sys/kernel/osrelease")?.endsWith("-Microsoft")) {
    return "WSL1 has no namespaces. Convert the distribution with `wsl --set-version NAME 2`";
  }
  const off = NAMESPACE_SWITCHES.find(({ setting }) => sysctl(setting) === "0");
  if (off) {
    const command = `echo ${off.setting}=${off.on} | sudo tee /etc/sysctl.d/60-userns.conf && sudo sysctl --system`;
    return `User namespaces are turned off. Turn them on with \`${command}\``;
  }
  if (sysctl("kernel.apparmor_restrict_unprivileged_userns") === "1") {
    return `AppArmor restricts user namespaces. Load its profile for bubblewrap with \`${APPARMOR_STEPS.join(" && ")}\``;
  }
  return "It needs unprivileged user namespaces. Inside another sandbox, pass --sandbox external-sandbox";
}

function isInContainer(read: ReadFile): boolean {
  const markers = [
    "/.dockerenv",
    "/run/.containerenv",
    "/run/secrets/kubernetes.io/serviceaccount/namespace",
  ];
  return markers.some((path) => read(path) !== undefined);
}
