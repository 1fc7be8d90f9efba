// Tells a client of changes to a file, or to the entries of a folder. A watch ends with its connection.
import { statSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { realPath } from "../../../base/paths.ts";
import { absolutePath, type Methods, method } from "./method.ts";

/** One save makes several events, which go out together. */
const GATHER_MS = 100;

export const FILE_WATCH_METHODS: Methods = {
  "fs/watch": method(v.object({ watchId: v.string(), path: absolutePath }), (params, call) => {
    const { watchId } = params;
    if (call.watches.has(watchId)) throw new TiroError(`The watch ${watchId} exists. Choose another id.`);
    const path = realPath(params.path);
    const ending = new AbortController();
    watchPath(path, ending.signal, (changedPaths) =>
      call.connection.notify("fs/changed", { watchId, changedPaths }),
    );
    call.connection.closed.addEventListener("abort", () => ending.abort(), { signal: ending.signal });
    call.watches.set(watchId, ending);
    return { path };
  }),

  "fs/unwatch": method(v.object({ watchId: v.string() }), ({ watchId }, { watches }) => {
    watches.get(watchId)?.abort();
    watches.delete(watchId);
    return {};
  }),
};

/** A file is watched through its folder, since editors and git replace a file in order to change it. */
function watchPath(path: string, signal: AbortSignal, onChange: (paths: string[]) => void): void {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const folder = isFolder ? path : dirname(path);
  const changed = new Set<string>();
  const report = (): void => {
    if (!signal.aborted) onChange([...changed].sort());
    changed.clear();
  };
  const note = (changedPath: string): void => {
    if (changed.size === 0) setTimeout(report, GATHER_MS).unref();
    changed.add(changedPath);
  };
  watch(folder, { signal, persistent: false }, (_event, name) => {
    if (name === null) note(path);
    else if (isFolder || name === basename(path)) note(join(folder, name));
  }).on("error", () => note(path));
}
