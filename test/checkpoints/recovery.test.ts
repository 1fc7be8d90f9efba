import { spawn } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { until } from "../support/world.mjs";
import { checkpointsOf } from "./support.ts";

const RECORDS = "~/.tiro/checkpoints/v1/records";
const SMALL_STORE = { limits: { maxStoreBytes: 1 << 20 } };

function backdate(w, ms) {
  const then = new Date(Date.now() - ms);
  for (const name of fs.readdirSync(w.path(RECORDS))) fs.utimesSync(w.path(`${RECORDS}/${name}`), then, then);
}

/** Makes a begun turn that of another process, under the id "other". */
function handOver(w, turnId, pid) {
  const open = w.path(`${RECORDS}/${turnId}.open`);
  w.write(`${RECORDS}/other.open`, JSON.stringify({ ...JSON.parse(w.read(open)), pid }));
  fs.rmSync(open);
}

async function overfillStore(w) {
  fs.mkdirSync(w.path("../busy"));
  const busy = checkpointsOf(w, { ...SMALL_STORE, cwd: w.path("../busy") });
  for (let index = 0; index < 6; index++)
    await busy.turn(() => w.write("../busy/a", Buffer.alloc(200_000, index)));
}

function cutShort(w) {
  const name = fs.readdirSync(w.path(RECORDS)).find((one) => one.endsWith(".phase"));
  w.write(`${RECORDS}/${name}`, w.read(`${RECORDS}/${name}`).replace("undone", "undoing"));
}

test.runIf(process.platform === "linux")(
  "a suspended turn still runs, and keeps what it needs",
  async ({ w }) => {
    w.write("a", "one");
    const { port, begin } = checkpointsOf(w);
    const child = spawn("sleep", ["600"]);
    w.defer(() => child.kill("SIGKILL"));
    child.kill("SIGSTOP");
    await until(() => w.read(`/proc/${child.pid}/status`).includes("stopped"));
    handOver(w, (await begin()).turnId, child.pid);
    w.write("a", "two");
    backdate(w, 3_600_000);
    await overfillStore(w);
    expect(await port.list({ turnIds: ["other"] })).toMatchObject([{ status: "running" }]);
    expect((await port.finish({ turnId: "other" })).files[0].text).toContain("-one");
  },
);

test("a folder that was renamed after a turn was killed needs force", async ({ w }) => {
  w.write("old/a", "one");
  const { port, begin, undo } = checkpointsOf(w);
  const child = spawn("true");
  await new Promise((done) => child.on("close", done));
  handOver(w, (await begin()).turnId, child.pid);
  // Three seconds after its last heartbeat, the turn is past its last writes.
  backdate(w, 3000);
  await sleep(50);
  fs.renameSync(w.path("old"), w.path("new"));
  await port.list({ turnIds: ["other"] });
  expect(await undo({ turnIds: ["other"] })).toMatchObject({ isDone: false, conflicts: ["new"] });
});

test("an undo that was cut short outlasts the size cap, and still says what it cannot restore", async ({
  w,
}) => {
  for (const name of ["a", "x.log"]) w.write(name, "one");
  w.write(".gitignore", "*.log");
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(() => ["a", "x.log"].map((name) => w.write(name, "second")));
  await checkpoints.undo();
  cutShort(w);
  w.write("a", "second");
  await overfillStore(w);
  expect((await checkpoints.undo()).notes).toEqual(["x.log was changed, and is not covered: it is ignored."]);
  expect(w.read("a")).toBe("one");
});

test("finishing an undo says that the other turns still stand", async ({ w }) => {
  const checkpoints = checkpointsOf(w);
  for (const word of ["one", "two"]) await checkpoints.turn(() => w.write("a", word));
  await checkpoints.undo({ turnIds: checkpoints.turnIds.slice(1) });
  cutShort(w);
  expect((await checkpoints.undo()).notes).toEqual([expect.stringContaining("again for the other turns")]);
  await checkpoints.undo();
  expect(w.exists("a")).toBe(false);
});
