// Reads descriptions/, the words of docs/settings.md and docs/config.schema.json. Each file is a section of the page.
// A key has its sentence, or its sentence and its default. After a change, run: npm run docs
import { readdirSync, readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { HOOK_EVENTS } from "../../../src/protocol/hook-runs.ts";

const STAND_INS = {
  EVENT: HOOK_EVENTS,
  NETWORK: ["permissions.*.network", "features.network_proxy"],
};

/** The paths that a key of the reference stands for. */
function pathsOf(key) {
  const [standIn] = /\b(EVENT|NETWORK)\b/.exec(key) ?? [];
  if (standIn) return STAND_INS[standIn].flatMap((name) => pathsOf(key.replace(standIn, name)));
  return [key.replace(/\b[A-Z]{2,}\b/g, "*")];
}

function rowOf([key, description]) {
  const [sentence, fallback] = [description].flat();
  return { key, paths: pathsOf(key), sentence, fallback };
}

const folder = new URL("descriptions/", import.meta.url);
const written = readdirSync(folder)
  .sort()
  .flatMap((name) => Object.entries(parse(readFileSync(new URL(name, folder), "utf8"))));

export const SECTIONS = written.map(([title, { _intro: intro, ...keys }]) => ({
  title,
  intro,
  rows: Object.entries(keys).map(rowOf),
}));

export const ROWS = SECTIONS.flatMap(({ rows }) => rows);

export const ROW_AT = new Map(ROWS.flatMap((row) => row.paths.map((path) => [path, row])));
