import type { Config } from "../config/config.ts";
import { type ApprovalPolicy, mayAskToLeaveSandbox, SANDBOX_MODES } from "../protocol/policies.ts";
import { type Confinement, PROTECTED_NAMES, writableRoots } from "../sandbox/confinement.ts";
import { type Section, taggedSection } from "./sections.ts";

export function permissionsSection(config: Config, confinement: Confinement | undefined): Section {
  const lines = [
    `Sandbox: ${SANDBOX_MODES[config.sandboxPolicy.type]}.`,
    ...(confinement ? confinedLines(confinement) : unconfinedLines(config)),
    ...approvalLines(config.approvalPolicy, confinement !== undefined),
  ];
  const body = config.instructions.includePermissions ? lines.join("\n") : undefined;
  return taggedSection("developer", "permissions instructions", body);
}

function confinedLines(confinement: Confinement): string[] {
  const roots = writableRoots(confinement);
  const writing =
    roots.length === 0
      ? ["Commands and patches can read files, but cannot write any."]
      : [
          `Commands and patches can read files, and can write only in: ${roots.join(", ")}.`,
          `There, ${PROTECTED_NAMES.join(", ")} are read-only (and show as empty folders if absent), so git can read but not stage or commit.`,
        ];
  const network =
    confinement.network === "open"
      ? "The network is on."
      : "The network is off, but your commands can reach each other's servers on localhost.";
  return [...writing, network, "Background jobs end with their command: give a server a command of its own."];
}

function unconfinedLines({ sandboxPolicy }: Config): string[] {
  const isOffline = sandboxPolicy.type === "externalSandbox" && !sandboxPolicy.networkAccess;
  return [`Tiro does not restrict what commands read or write. The network is ${isOffline ? "off" : "on"}.`];
}

function approvalLines(policy: ApprovalPolicy, isConfined: boolean): string[] {
  if (policy === "untrusted") return ["The user approves each command and patch before it runs."];
  if (!isConfined) return [];
  if (!mayAskToLeaveSandbox(policy)) {
    return [
      "Nobody will approve leaving the sandbox, so do not ask. Work within it, and say what it kept you from doing.",
    ];
  }
  return [
    'If the sandbox blocks a command that the task needs, run it again with sandbox_permissions "require_escalated" and a one-sentence justification; the user decides. After a refusal, do not reach the same effect another way.',
  ];
}
