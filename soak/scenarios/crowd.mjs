import assert from "node:assert/strict";
import { join } from "node:path";
import { say, shell, startModel } from "../../test/support/scripted-model.mjs";
import { checkCompleted, EXEC, LONGEST_WAIT, withMachine } from "../machine.mjs";
import { checkClearError, flagsFor, Worker } from "../worker.mjs";

/** With projects of their own; all in one project; and all resuming one thread. */
const [APART, TOGETHER, RIVALS] = [10, 6, 4];

/** Holds each run at its first request until all the others have got there or ended, so that all overlap. */
function meetingOf(count) {
  const arrived = new Set();
  let open;
  const allHere = new Promise((resolve) => {
    open = resolve;
  });
  return (guest) => {
    if (arrived.add(guest).size === count) open();
    return allHere;
  };
}

/** Its command fails if a neighbour's end has taken away the placeholders that protect the project. */
async function shareProject(machine, meet, index, resumed = []) {
  const command = shell(`! mkdir -p .codex/x 2>/dev/null && touch shared-${index}`, LONGEST_WAIT);
  const model = await startModel([() => meet().then(() => command), say(`shared-${index} is done`)]);
  const run = await machine.start([...EXEC, ...flagsFor(model), ...resumed, "go"]).done.finally(model.close);
  if (run.code === 0) assert(machine.exists(`shared-${index}`), run.stdout);
  return run;
}

async function crowd(machine) {
  const { threadId } = await shareProject(machine, async () => {}, "first");
  const arrive = meetingOf(APART + TOGETHER + RIVALS);
  const startAll = (count, kind, start) =>
    Array.from({ length: count }, (_, index) => {
      const meet = () => arrive(`${kind}-${index}`);
      return start(meet, `${kind}-${index}`).finally(meet);
    });

  const workers = [];
  const apart = startAll(APART, "apart", (meet, name) => {
    workers.push(new Worker(machine, join(machine.root, name)));
    return workers.at(-1).turn({ beforeStep: meet });
  });
  const together = startAll(TOGETHER, "together", (meet, name) => shareProject(machine, meet, name));
  const rivals = startAll(RIVALS, "rival", (meet, name) =>
    shareProject(machine, meet, name, ["resume", threadId]),
  );
  await Promise.allSettled([...apart, ...together, ...rivals]);

  const completed = await Promise.all([...apart, ...together]);
  completed.forEach(checkCompleted);
  const refused = (await Promise.all(rivals)).filter(({ code }) => code !== 0);
  assert(refused.length >= RIVALS - 1, "two processes wrote to one thread");
  for (const run of refused) checkClearError(run, /is open in process \d+/);

  await machine.checkAtRest();
  await checkThreads(machine, [threadId, ...completed.map((run) => run.threadId)], workers);
  return refused.length;
}

async function checkThreads(machine, ids, workers) {
  const { threads } = JSON.parse((await machine.run(["threads", "--all", "--json"])).stdout);
  assert.deepEqual(threads.map(({ id }) => id).sort(), ids.toSorted());
  for (const path of machine.rollouts())
    for (const line of machine.read(path).trimEnd().split("\n")) JSON.parse(line);
  for (const { id, ledger } of workers)
    ledger.checkHolds(machine.read(machine.rollouts().find((path) => path.includes(id))));
  await workers[0].checkAllIsWell();
}

export default {
  title: "twenty processes on one home",
  runs: 5,
  shortRuns: 1,

  async run({ runs }) {
    let refused = 0;
    for (let round = 1; round <= runs; round++) refused += await withMachine(`round ${round}`, crowd);
    return {
      processes: runs * (APART + TOGETHER + RIVALS),
      "refused a thread that another had open": refused,
    };
  },
};
