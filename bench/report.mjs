// Turns samples into medians and ratios, and those into a table.
import { execFileSync } from "node:child_process";
import os from "node:os";
import { World } from "../test/support/world.mjs";
import { median } from "./statistics.mjs";

function describeMachine() {
  return {
    cpu: os.cpus()[0]?.model ?? os.arch(),
    cores: os.availableParallelism(),
    memoryGb: Math.round(os.totalmem() / 2 ** 30),
    system: `${os.type()} ${os.release()} ${os.arch()}`,
    node: process.version,
  };
}

function versionOf(executable) {
  // Even `--version` may write to the home folder.
  const world = new World(executable);
  try {
    return execFileSync(executable, ["--version"], { env: world.env, encoding: "utf8" }).trim();
  } finally {
    world.close();
  }
}

/** A figure is set against Codex's, or against the `baseline` that its own workload measured, or against nothing. */
function summariseFigure(samples) {
  const [{ name, unit, target, limit }] = samples;
  const valuesOf = (agent) => samples.filter((sample) => sample.agent === agent).map(({ value }) => value);
  const values = { tiro: valuesOf("tiro"), codex: valuesOf("codex") };
  const baselines = samples.flatMap(({ baseline }) => baseline ?? []);
  const tiro = median(values.tiro);
  const codex = values.codex.length > 0 ? median(values.codex) : undefined;
  const baseline = baselines.length > 0 ? median(baselines) : undefined;
  const other = baseline ?? codex;
  const ratio = other ? tiro / other : undefined;
  const met = target === undefined ? limit && tiro <= limit : ratio <= target;
  return { name, unit, tiro, codex, baseline, ratio, target, limit, met, samples: values };
}

export function summarise({ agents, runs }, samples) {
  const names = [...new Set(samples.map((sample) => sample.name))];
  return {
    machine: describeMachine(),
    versions: { tiro: versionOf(agents.tiro), codex: versionOf(agents.codex) },
    runs,
    figures: names.map((name) => summariseFigure(samples.filter((sample) => sample.name === name))),
  };
}

function figureRow({ name, unit, tiro, codex, baseline, ratio, target, limit, met }) {
  const amount = (value) => (value === undefined ? "" : `${value.toFixed(1)} ${unit}`);
  const other = baseline === undefined ? amount(codex) : `(${amount(baseline)})`;
  const verdict = met === undefined ? "" : met ? "met" : "MISSED";
  return [name, amount(tiro), other, ratio?.toFixed(2) ?? "", target?.toFixed(2) ?? amount(limit), verdict];
}

function formatTable(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

export function formatReport({ machine, versions, runs, figures }) {
  return [
    `${versions.tiro} beside ${versions.codex}; medians of interleaved runs, ${runs} each`,
    `${machine.cpu}, ${machine.cores} cores, ${machine.memoryGb} GB; ${machine.system}; Node ${machine.node}`,
    "",
    formatTable([["figure", "Tiro", "Codex", "ratio", "target", ""], ...figures.map(figureRow)]),
    "",
    "A figure in brackets is not Codex's, but the baseline that its row names.",
    "Peak memory is that of the agent plus the processes that it keeps between steps.",
  ].join("\n");
}
