import fs from "node:fs";
import { engineOf, openClient } from "../support/engine.ts";
import { say, shell } from "../support/scripted-model.mjs";

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const MEMORIES = "~/.tiro/memories";
export const STATE = "~/.tiro/memory-state";

/** A run that has just started keeps threads from starting one of their own. */
export function holdRuns(w) {
  const run = { version: 1, startedAt: new Date().toISOString(), status: "completed", steps: [] };
  w.write(`${STATE}/last-run.json`, JSON.stringify(run));
}

export const found = (memory, summary = "It went well.") =>
  say(JSON.stringify({ raw_memory: memory, rollout_summary: summary, rollout_slug: "a-title" }));

/** An agent that runs `script`, and then ends. */
export const agentRunning = (script) => (request) => (request.outputs.length ? say("done") : shell(script));

export const MERGE =
  "cat rollout_summaries/* notes/* > MEMORY.md; (echo v1; cat MEMORY.md) > memory_summary.md";

/** A machine with memory on. Its model plays three parts, each of which a test can replace. */
export async function withMemory(w, { settings = "", tables = "", ...parts } = {}) {
  const seen = { turn: [], extract: [], consolidate: [] };
  const plays = {
    turn: () => say("ok"),
    extract: (request) => found(`learnt: ${request.said("user").match(/\[user\]\n(.*)/)[1]}`),
    consolidate: agentRunning(MERGE),
    ...parts,
  };
  const { url } = await w.model((request) => {
    const { text } = request;
    const other = text.includes("You keep the long-term memory") ? "consolidate" : "turn";
    const part = text.includes("You read the transcript") ? "extract" : other;
    seen[part].push(request);
    return plays[part];
  });
  const configure = (lines) =>
    w.configure(url, {
      tables: `[features]\nmemories = true\n[memories]\n${lines}\n${tables.replaceAll("URL", url)}`,
    });
  configure(settings);
  const engine = engineOf(w);

  async function open(config, request) {
    holdRuns(w);
    return openClient(w, config, request);
  }

  /** Stores a thread of one turn that ended `age` ago, and gives its id. */
  async function thread(prompt, { age = 7 * HOUR, config, request } = {}) {
    const client = await open(config, request);
    await client.run(prompt);
    await client.close();
    const time = new Date(Date.now() - age);
    fs.utimesSync(client.thread.info.path, time, time);
    return client.thread.info.id;
  }

  async function run({ config, ...job } = {}) {
    const result = await engine.request("runMemory", { config: { cwd: w.cwd, ...config }, ...job });
    const subjects = (outcome) =>
      result.steps.filter((step) => step.outcome === outcome).map((step) => step.subject);
    const why = (subject) => result.steps.find((step) => step.subject === subject)?.reason;
    return { ...result, subjects, why };
  }

  const show = () => engine.request("readMemory", { config: { cwd: w.cwd } });
  return { engine, seen, plays, configure, open, thread, run, show };
}

/** Every file below these folders, by its path. */
export function filesIn(w, ...folders) {
  const paths = folders
    .filter((folder) => w.exists(folder))
    .flatMap((folder) =>
      fs.readdirSync(w.path(folder), { recursive: true }).map((name) => `${folder}/${name}`),
    );
  return Object.fromEntries(
    paths.filter((path) => fs.statSync(w.path(path)).isFile()).map((path) => [path, w.read(path)]),
  );
}

/** All that memory keeps, as one text. */
export const allKept = (w) => Object.values(filesIn(w, MEMORIES, STATE, "~/.tiro/worktrees")).join("\n");

/** Stores a thread's memory as a run would have. */
export function plant(w, threadId, { extractedAgo = 0, uses = [] } = {}) {
  const path = w.rollouts().find((each) => each.includes(threadId));
  const record = {
    ...{ version: 1, threadId, lineage: [threadId], failures: 0, isTainted: false },
    sourceUpdatedAt: Math.floor(fs.statSync(path).mtimeMs),
    extractedAt: Date.now() - extractedAgo,
    memory: { title: "planted", markdown: `from ${threadId}\n` },
  };
  w.write(`${STATE}/threads/${threadId}.json`, JSON.stringify(record));
  const lines = uses.map((ago) => `${JSON.stringify({ version: 1, at: Date.now() - ago })}\n`);
  w.write(`${STATE}/uses/${threadId}.jsonl`, lines.join(""));
}
