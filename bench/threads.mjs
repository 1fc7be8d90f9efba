// Listing and finding threads among 10,000, each set against the same among 100.
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS, line, said, storeThread } from "../test/store/rollouts.mjs";
import { World } from "../test/support/world.mjs";
import { median } from "./statistics.mjs";
import { times, verify } from "./turn.mjs";

const REPEATS = 7;
const TARGET = 2;
/** The index trusts a file's time only once it is two seconds old. */
const SETTLE_MS = 2100;

/** A year of threads, every other one Codex's. Only the two oldest were started in `old`. */
function fill(world, count) {
  const base_instructions = { text: "Work carefully. ".repeat(500) };
  world.write("old/file", "");
  return times(count, (number) =>
    storeThread(world, number, {
      home: number % 2 === 0 ? ".tiro" : ".codex",
      spacingMs: Math.floor((365 * DAY_MS) / count),
      meta: { base_instructions, ...(number < 2 && { cwd: world.path("old") }) },
      body: line("turn_context", {}) + said("user", `task ${number}`) + said("assistant", "Done."),
    }),
  );
}

const CASES = {
  "list the newest 25": (threads) => [["threads", "--all"], threads.slice(-25).reverse()],
  "list an old folder's 2": (threads) => [
    ["threads", "-C", "old"],
    [threads[1], threads[0]],
  ],
  "find one by id": (threads) => [["why", threads[1].id], [threads[1]]],
  "find a folder's latest": (threads) => [["why", "-C", "old"], [threads[1]]],
};

async function timeOf(world, args, expected) {
  const run = await world.run(args);
  const shown = run.stdout.match(/[0-9a-f-]{36}/g) ?? [];
  verify(String(shown) === String(expected.map(({ id }) => id)), `${args} would show the right threads`);
  return run.elapsedMs;
}

async function listing(world) {
  const worlds = [new World(world.agent), new World(world.agent)];
  for (const other of worlds) world.defer(() => other.close());
  const [few, many] = [100, 10_000].map((count, index) => {
    const threads = fill(worlds[index], count);
    return (name) => timeOf(worlds[index], ...CASES[name](threads));
  });
  await sleep(SETTLE_MS);
  await few("list the newest 25");
  const figures = [
    { name: "index 10,000 threads, once", unit: "ms", value: await many("list the newest 25") },
  ];

  for (const name of Object.keys(CASES)) {
    const pairs = [];
    while (pairs.length < REPEATS) pairs.push([await few(name), await many(name)]);
    const [baseline, value] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    figures.push({ name: `${name}, among 10,000 (100)`, unit: "ms", value, baseline, target: TARGET });
  }
  return figures;
}
listing.onlyTiro = true;

export const threadsWorkloads = { threads: listing };
