// Grants some of the permissions that the model asks for, or grants them on condition of a review.
import { type ApprovalAnswer, NO_PERMISSIONS, type Permissions } from "../../../protocol/approvals.ts";
import { shortPath } from "../format.ts";
import { safeLine } from "../layout.ts";
import type { Ui } from "../ui.ts";
import { choose, type Option } from "./choice.ts";

interface Switch {
  readonly label: string;
  /** Undefined for the review. */
  readonly grants?: Partial<Permissions>;
  isOn: boolean;
}

type Pick = Switch | "turn" | "thread";

/** Undefined if the user goes back. */
export async function askLimitedGrant(
  ui: Ui,
  asked: Permissions,
  signal: AbortSignal,
): Promise<ApprovalAnswer | undefined> {
  const review: Switch = { label: "Have a model review each later action of this turn", isOn: false };
  const switches = [...switchesFor(asked), review];
  for (let selected = 0; ; ) {
    const options: Option<Pick>[] = [
      ...switches.map((value) => ({ label: `[${value.isOn ? "x" : " "}] ${value.label}`, value })),
      { label: "Grant these for this turn", value: "turn" },
      ...(review.isOn ? [] : [{ label: "Grant these for this thread", value: "thread" } as const]),
    ];
    const picked = await choose(ui, { title: "What should be granted?", options, selected, signal });
    if (picked === undefined) return undefined;
    if (typeof picked === "string")
      return {
        type: "accept",
        scope: picked,
        only: chosen(switches),
        ...(review.isOn && { isStrict: true }),
      };
    picked.isOn = !picked.isOn;
    selected = switches.indexOf(picked);
  }
}

function switchesFor({ write, read, network }: Permissions): Switch[] {
  const parts = [
    ...write.map((path) => ({ label: `Write ${safeLine(shortPath(path))}`, grants: { write: [path] } })),
    ...read.map((path) => ({ label: `Read ${safeLine(shortPath(path))}`, grants: { read: [path] } })),
    ...(network ? [{ label: "Use the network", grants: { network } }] : []),
  ];
  return parts.map((part) => ({ ...part, isOn: true }));
}

function chosen(switches: readonly Switch[]): Permissions {
  const parts = switches.flatMap(({ isOn, grants }) => (isOn && grants) || []);
  return {
    ...NO_PERMISSIONS,
    write: parts.flatMap(({ write = [] }) => write),
    read: parts.flatMap(({ read = [] }) => read),
    network: parts.some(({ network }) => network),
  };
}
