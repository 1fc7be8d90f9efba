import fs from "node:fs";
import { join } from "node:path";
import { uuidV7 } from "../../src/base/ids.ts";
import { openCheckpoints } from "../../src/environment/checkpoints/open.ts";

const LIMITS = { maxFileBytes: 1 << 20, maxFiles: 1000, maxStoreBytes: 1 << 30 };

/** Everything below `folder` that an undo promises to give back. */
export function treeOf(folder) {
  return Object.fromEntries(
    fs.readdirSync(folder).map((name) => {
      const path = join(folder, name);
      const stats = fs.lstatSync(path);
      if (stats.isSymbolicLink()) return [name, { link: fs.readlinkSync(path) }];
      const content = stats.isDirectory() ? treeOf(path) : fs.readFileSync(path, "latin1");
      return [name, { mode: stats.mode.toString(8), content }];
    }),
  );
}

/** The port, with turns that are plain functions. */
export function checkpointsOf(w, { cwd = w.cwd, roots = [cwd], limits = {}, confinement = undefined } = {}) {
  const port = openCheckpoints(w.path("~/.tiro"), w.env);
  const turnIds = [];
  async function begin() {
    const turnId = uuidV7();
    turnIds.push(turnId);
    const skipped = await port.begin({
      turnId,
      cwd,
      roots,
      skipped: [],
      limits: { ...LIMITS, ...limits },
      confinement,
    });
    const cover = (...names) => port.cover({ turnId, paths: names.map((name) => w.path(name)), confinement });
    return { turnId, skipped, cover, finish: () => port.finish({ turnId, confinement }) };
  }
  async function turn(work) {
    const running = await begin();
    await work(running);
    return running.finish();
  }
  const restore = (direction) => (options) =>
    port[direction]({ turnIds, force: false, dryRun: false, ...options });
  return { port, turnIds, begin, turn, undo: restore("undo"), redo: restore("redo") };
}
