// The process that feeds the parsers. It names each input before it feeds it, so a crash or a hang has a name.
// Its home and its folder are scratch ones.
import { writeFileSync, writeSync } from "node:fs";
import { Dice } from "../dice.mjs";
import { appServer } from "./targets/app-server.mjs";
import { execServer } from "./targets/exec-server.mjs";
import { patch, patchCommand } from "./targets/patch.mjs";
import { httpProxy, socksProxy } from "./targets/proxy.mjs";
import { codexRollouts, tiroRollouts } from "./targets/rollouts.mjs";
import { shellWords, starlark } from "./targets/rules.mjs";
import { anthropic, chat, responses, websocket } from "./targets/streams.mjs";

/** Each opens a target: `make(dice)` gives an input, and `feed(input)` says "accepted" or "refused", or throws. */
const TARGETS = {
  ...{ patch, patchCommand, starlark, shellWords, responses, websocket, chat, anthropic },
  ...{ tiroRollouts, codexRollouts, appServer, execServer, httpProxy, socksProxy },
};

async function feedAll({ repository, progressFile, seed, runs, share, shares }) {
  const counts = {};
  for (const name of Object.keys(TARGETS).filter((_name, index) => index % shares === share)) {
    const target = await TARGETS[name]({ repository });
    counts[name] = { accepted: 0, refused: 0 };
    for (let run = 0; run < runs; run++) {
      const input = target.make(new Dice(seed, name, run));
      writeFileSync(progressFile, JSON.stringify({ name, run, input }));
      counts[name][await target.feed(input)]++;
    }
  }
  writeSync(1, JSON.stringify(counts));
}

// The soak has been interrupted.
process.stdin.on("end", () => process.exit(1)).resume();
await feedAll(JSON.parse(process.argv[2]));
process.exit(0);
