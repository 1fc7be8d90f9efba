import assert from "node:assert/strict";
import fs from "node:fs";
import { call, say, sessionIn, shell } from "../../test/support/scripted-model.mjs";
import { checkCompleted, EXEC, LONGEST_WAIT, withMachine } from "../machine.mjs";

const MIB = 2 ** 20;
/** The short form's is still more than Tiro keeps. */
const OUTPUT_MIB = { full: 1024, short: 160 };
const CAPS_MIB = { memory: 256, home: 132, stdout: 8, request: 1 };

const SOURCES = Object.entries({
  lines: "yes 'a line of output, as a build that loops would print it'",
  "one line": "yes | tr -d '\\n'",
  "bytes that are not UTF-8": "yes $'\\xff\\x1b\\xc3\\x01\\r'",
});

function peakMemory(pid) {
  return Number(/^VmHWM:\s+(\d+) kB/m.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]) * 1024;
}

function bytesIn(folder) {
  const names = fs.readdirSync(folder, { recursive: true });
  return names.reduce((sum, name) => sum + fs.lstatSync(`${folder}/${name}`).size, 0);
}

/** Returns the bytes that each capped thing took. */
async function flood(machine, source, mib) {
  const used = {};
  const { requests, scriptErrors } = await machine.model((request, _response, index) => {
    if (index === 0) return shell(`${source} | head -c ${mib * MIB}; echo the end $((6 * 7))`, LONGEST_WAIT);
    if (/session ID/.test(request.output))
      return call("write_stdin", { session_id: sessionIn(request), ...LONGEST_WAIT });
    used.memory ??= peakMemory(run.child.pid);
    return say("done");
  });
  const run = machine.start([...EXEC, "go"]);
  checkCompleted(await run.done);
  assert.deepEqual(scriptErrors, []);
  assert(requests.at(-1).outputs.join().includes("the end 42"), "the model did not see the output's end");
  assert.match(requests.at(-1).outputs.join(), /only the first 128 MiB are kept/);

  used.home = bytesIn(machine.path("~/.tiro"));
  used.stdout = Buffer.byteLength(run.stdout);
  used.request = requests.at(-1).raw.length;
  checkCompleted(await machine.run([...EXEC, "resume", run.threadId, "go on"]));
  await machine.checkAtRest();
  return used;
}

export default {
  title: "a command that prints 1 GiB",
  runs: SOURCES.length,
  shortRuns: 1,

  async run({ runs, short }) {
    const mib = OUTPUT_MIB[short ? "short" : "full"];
    const counts = { "MiB printed": mib };
    for (let index = 0; index < runs; index++) {
      const [name, source] = SOURCES[index % SOURCES.length];
      const used = await withMachine(`run ${index + 1} (${name})`, (machine) => flood(machine, source, mib));
      counts[name] = {};
      for (const [what, cap] of Object.entries(CAPS_MIB)) {
        counts[name][what] = `${(used[what] / MIB).toFixed(1)} MiB of at most ${cap}`;
        assert(used[what] <= cap * MIB, `run ${index + 1} (${name}): ${what} took ${counts[name][what]}`);
      }
    }
    return counts;
  },
};
