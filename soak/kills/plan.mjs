// What a run is to do, and where its kill is aimed.

/** The items of each kind of response. */
export const STEPS = {
  command: (ledger) => [ledger.command()],
  // The last ends first, so its result waits for the other's.
  commands: (ledger) => [ledger.message(), ledger.command("sleep 0.05"), ledger.command()],
  patch: (ledger) => [ledger.message(), ledger.patch()],
  lonePatch: (_ledger, project) => [project.lonePatch()],
  // Its usage fills the window.
  filling: (ledger) => [ledger.command()],
  endless: (ledger) => [ledger.command("setsid sleep 900 & touch log/running; sleep 900")],
  end: (ledger) => [ledger.message()],
};

const USUAL_STEPS = ["command", "command", "commands", "patch", "patch", "lonePatch"];

/** Each aim as often as it stands here, with the step that it needs. */
const AIMS = [
  ...Array(3).fill({ aim: "start" }),
  ...["command", "command", "commands", "commands", "endless", "endless"].map((step) => ({
    aim: "aimed",
    step,
  })),
  ...["patch", "lonePatch"].map((step) => ({ aim: "aimed", step })),
  ...["staging", "renaming", "renaming", "clearing"].map((aim) => ({ aim, step: "patch" })),
  ...Array(2).fill({ aim: "summary", step: "filling" }),
  ...Array(3).fill({ aim: "end" }),
];

/** Where a run waits, for its model or for a command. A kill there finds the same state on any machine. */
const RESTING_AIMS = [
  ...["commands", "patch", "lonePatch"].map((step) => ({ aim: "end", step })),
  { aim: "summary", step: "filling" },
  { aim: "running", step: "endless" },
];

export function planTurn(dice, { hasCutPatch, short }) {
  const usual = Array.from({ length: dice.below(3) }, () => ({ kind: dice.pick(USUAL_STEPS) }));
  const aims = short ? RESTING_AIMS : AIMS;
  const { aim, step } = hasCutPatch && dice.chance(0.3) ? { aim: "recovery" } : dice.pick(aims);
  const kinds = [...usual, ...(step ? [{ kind: step, name: "aimed" }] : []), { kind: "end" }];
  const steps = kinds.map((one) => ({ ...one, streamMs: dice.pick([0, 0, 5, 40]) }));
  return { aim, share: short ? 0 : shareOfPhase(dice), steps };
}

export function planUndo(dice, { short }) {
  if (short) return { aim: "start", share: 0 };
  return { aim: dice.pick(["start", "restoring"]), share: shareOfPhase(dice) };
}

function shareOfPhase(dice) {
  return dice.below(1000) / 1000;
}

/** A turn that is not killed. */
export const LAST_TURN = {
  aim: undefined,
  steps: ["command", "patch", "end"].map((kind) => ({ kind, streamMs: 0 })),
};
