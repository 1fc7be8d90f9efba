import fs from "node:fs";
import { say } from "../../test/support/scripted-model.mjs";
import { waitUntilNone } from "../machine.mjs";

/** A workspace's copy is only a cache, and what is left in it goes when the copy does. */
const isLeftover = (name) => /\.tmp$|^fifo-/.test(name) && !name.startsWith("checkpoints/v1/mirrors/");

/** The next thread must remove the temporary files that kills left in the home. Returns how many there were. */
export async function checkUpkeep(machine) {
  const names = fs.readdirSync(machine.path("~/.tiro"), { recursive: true }).filter(isLeftover);
  if (names.length === 0) return 0;

  // Upkeep spares what is fresh.
  for (const name of names) fs.utimesSync(machine.path(`~/.tiro/${name}`), 1, 1);
  const stillThere = () => names.find((name) => machine.exists(`~/.tiro/${name}`));
  const answerOnceGone = async () => {
    await waitUntilNone(() => stillThere() && `${stillThere()} is left in the home`);
    return say("done");
  };
  await machine.turn([answerOnceGone]);
  return names.length;
}
