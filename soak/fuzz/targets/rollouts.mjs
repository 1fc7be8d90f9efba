// A spoilt rollout is listed, read, exported, resumed and copied.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TiroError } from "../../../src/base/errors.ts";
import { History } from "../../../src/context/history.ts";
import { findThread } from "../../../src/store/find-thread.ts";
import { listThreads } from "../../../src/store/list-threads.ts";
import { toMarkdown } from "../../../src/store/markdown.ts";
import { claimThread, saveBranch } from "../../../src/store/open-thread.ts";
import { readThread } from "../../../src/store/read-thread.ts";
import { readTimeline } from "../../../src/store/timeline.ts";
import { mutateRecords } from "../mutate.mjs";
import { verdictOn } from "../verdict.mjs";

/** `parts` are the starts of the samples' paths. */
function readSamples(repository, parts) {
  const folder = join(repository, "test/store/samples");
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  const records = (name) => readFileSync(join(folder, name), "utf8").trim().split("\n").map(JSON.parse);
  return parts.map((part) => records(names.find((name) => name.startsWith(part))));
}

/** Each result is written as JSON, as it is for a client. */
async function useThread(homes, id) {
  JSON.stringify(await listThreads(homes, {}));
  JSON.stringify(await listThreads(homes, { search: "absent", searchesContent: true }));
  const query = { type: "named", idOrName: id };
  const file = await findThread(homes, query);
  const thread = readThread(homes, file);
  JSON.stringify([thread, toMarkdown(thread), readTimeline(homes, file)]);
  const { state } = await claimThread(homes, { start: { type: "resume", query }, ephemeral: true });
  JSON.stringify([state, new History(1000).restore(state.history)]);
  saveBranch(homes.tiro, file.path);
}

const rolloutsOf =
  (owner, parts) =>
  ({ repository }) => {
    const samples = readSamples(repository, parts);
    const store = join(process.env.HOME, "store");
    const homes = { tiro: join(store, "tiro"), codex: join(store, "codex") };
    const folder = join(homes[owner], "sessions/2026/12/25");
    return {
      make(dice) {
        const records = dice.pick(samples);
        return { id: records[0].payload.id, lines: mutateRecords(records, dice) };
      },
      feed({ id, lines }) {
        rmSync(store, { recursive: true, force: true });
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, `rollout-2026-12-25T10-00-00-${id}.jsonl`), `${lines.join("\n")}\n`);
        return verdictOn(() => useThread(homes, id), TiroError);
      },
    };
  };

export const tiroRollouts = rolloutsOf("tiro", ["format-1/sessions", "format-1-long/sessions"]);
export const codexRollouts = rolloutsOf("codex", [
  "codex/compaction",
  "codex/interrupted",
  "codex/plain-tools",
]);
