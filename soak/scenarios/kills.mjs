import { Dice } from "../dice.mjs";
import { LAST_TURN, planTurn, planUndo } from "../kills/plan.mjs";
import { checkUpkeep } from "../kills/upkeep.mjs";
import { VictimThread } from "../kills/victim-thread.mjs";
import { withMachine } from "../machine.mjs";
import { countIn, sideBySide } from "../side-by-side.mjs";

const KILLS_PER_THREAD = 10;
const UNDO_CHANCE = 0.08;

async function killThread(machine, { keys, killCount, short }, tally) {
  const thread = new VictimThread(machine, tally.durations);
  for (let kills = 0, attempt = 0; kills < killCount; attempt++) {
    const dice = new Dice(...keys, attempt);
    const isUndo = thread.ledger.reportedCount > 0 && dice.chance(UNDO_CHANCE);
    const situation = { hasCutPatch: thread.cutPatches.length > 0, short };
    const run = isUndo ? thread.undo(planUndo(dice, situation)) : thread.turn(planTurn(dice, situation));
    const landing = await run.catch((cause) => {
      throw new Error(`in its run ${attempt + 1}, after ${kills} kills: ${cause.message}`, { cause });
    });
    if (landing) countIn(tally.landings, landing);
    if (landing) kills++;
    else tally.unkilled++;
  }

  await thread.turn(LAST_TURN);
  await machine.checkAtRest();
  await thread.ledger.checkStored(machine, thread.id);
  tally.items += thread.ledger.reportedCount;
  const leftovers = await checkUpkeep(machine);
  tally.leftovers += leftovers;
}

export default {
  title: "kill -9 at random moments",
  runs: 1000,
  shortRuns: 10,

  async run({ runs, seed, jobs, short, log }) {
    const tally = { landings: {}, unkilled: 0, items: 0, leftovers: 0, durations: new Map() };
    const threadCount = Math.ceil(runs / KILLS_PER_THREAD);
    await sideBySide(threadCount, jobs, async (index) => {
      const killCount = Math.min(KILLS_PER_THREAD, runs - index * KILLS_PER_THREAD);
      const place = `seed ${seed}, thread ${index + 1}`;
      const order = { keys: [seed, index], killCount, short };
      await withMachine(place, (machine) => killThread(machine, order, tally));
      if ((index + 1) % 10 === 0) log(`thread ${index + 1} of ${threadCount} held`);
    });
    return {
      kills: runs,
      "where they landed": Object.fromEntries(Object.entries(tally.landings).sort()),
      "runs that ended before their kill": tally.unkilled,
      "items reported complete, and found again": tally.items,
      "temporary files left in the home, and removed by its upkeep": tally.leftovers,
    };
  },
};
