// Files that each patch takes from one version to the next, so that a torn file or half a patch shows.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { patch } from "../test/support/scripted-model.mjs";

const EDITED = Array.from({ length: 24 }, (_, index) => (index % 2 ? `sub/file-${index}` : `file-${index}`));
const FILLER = Array.from({ length: 40 }, (_, index) => `line ${index} stays as it is`);
/** One-file patches change this, apart from the others. */
const LONE = "lone";

const linesOf = (version) => [`first ${version}`, ...FILLER, `last ${version}`];
const textOf = (version) => `${linesOf(version).join("\n")}\n`;
const versionIn = (text) => Number(/^first (\d+)/.exec(text)?.[1]);

function filesAt(version) {
  const made = Array.from({ length: version }, (_, index) => index + 1);
  return {
    ...Object.fromEntries(
      [...EDITED, `moved-${version}`, `only-${version}`].map((name) => [name, textOf(version)]),
    ),
    ...Object.fromEntries(made.map((number) => [`made-${number}/deep/file`, textOf(number)])),
  };
}

function update(name, from, ...move) {
  const hunks = ["first", "last"].flatMap((word) => ["@@", `-${word} ${from}`, `+${word} ${from + 1}`]);
  return [`*** Update File: ${name}`, ...move, ...hunks];
}

const add = (name, version) => [`*** Add File: ${name}`, ...linesOf(version).map((line) => `+${line}`)];

export class Project {
  #folder;

  constructor(folder) {
    this.#folder = folder;
    for (const name of ["sub", "log"]) fs.mkdirSync(join(folder, name), { recursive: true });
    for (const [name, text] of Object.entries({ ...filesAt(0), [LONE]: textOf(0) }))
      fs.writeFileSync(join(folder, name), text);
  }

  /** Updates, moves, deletes and adds, also in a new folder. */
  patchFrom(version) {
    return patch(
      ...EDITED.flatMap((name) => update(name, version)),
      ...update(`moved-${version}`, version, `*** Move to: moved-${version + 1}`),
      `*** Delete File: only-${version}`,
      ...add(`only-${version + 1}`, version + 1),
      ...add(`made-${version + 1}/deep/file`, version + 1),
    );
  }

  lonePatch() {
    return patch(...update(LONE, versionIn(fs.readFileSync(join(this.#folder, LONE), "utf8"))));
  }

  /** Holds at every moment, even in the middle of a patch. */
  checkNoneTorn() {
    for (const [name, text] of this.#read(""))
      if (!name.includes(".tiro-") && text !== undefined)
        assert.equal(text, textOf(versionIn(text)), `${name} is torn`);
  }

  /** Throws unless the files are those of one version, with nothing beside them. */
  version() {
    this.checkNoneTorn();
    const files = Object.fromEntries(this.#read("").filter(([name]) => name !== LONE));
    const version = versionIn(files[EDITED[0]]);
    const versions = (texts) =>
      Object.entries(texts)
        .map(([name, text]) => `${name} ${versionIn(text)}`)
        .sort();
    assert.deepEqual(versions(files), versions(filesAt(version)), "a patch is neither whole nor absent");
    return version;
  }

  /** Names with their text, which an empty folder lacks. Commands write to log/, and placeholders come and go. */
  #read(below) {
    const entries = fs.readdirSync(join(this.#folder, below), { withFileTypes: true });
    if (entries.length === 0) return [[below, undefined]];
    return entries.flatMap((entry) => {
      const name = join(below, entry.name);
      if (entry.isDirectory()) return name === "log" || name.startsWith(".") ? [] : this.#read(name);
      return [[name, fs.readFileSync(join(this.#folder, name), "utf8")]];
    });
  }
}
