// Feeds spoilt samples to every parser that Tiro has of its own. `runs` is the number of inputs for each.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { textImports } from "../../scripts/text-imports.mjs";
import { say } from "../../test/support/scripted-model.mjs";
import { World } from "../../test/support/world.mjs";
import { sideBySide } from "../side-by-side.mjs";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
const HANG_MS = 120_000;
const LONGEST_QUOTE = 2000;

/** The parsers are TypeScript, and the command's bundle does not export them. */
async function bundleFeeder(folder) {
  const manifest = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
  await build({
    cwd: REPOSITORY,
    input: fileURLToPath(import.meta.resolve("../fuzz/feeder.mjs")),
    platform: "node",
    external: Object.keys(manifest.optionalDependencies),
    plugins: [textImports],
    output: { dir: folder, entryFileNames: "[name].mjs", chunkFileNames: "[name]-[hash].mjs" },
  });
  return join(folder, "feeder.mjs");
}

/** Ends the feeder, and the server that it has started, once it has been at one input for a whole period. */
function watch(feeder, progressFile) {
  let seen;
  return setInterval(() => {
    const changedAt = statSync(progressFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (changedAt === seen) process.kill(-feeder.pid, "SIGKILL");
    seen = changedAt;
  }, HANG_MS / 2);
}

function describeInput(progressFile, seed) {
  if (!existsSync(progressFile)) return "before its first input";
  const { name, run, input } = JSON.parse(readFileSync(progressFile, "utf8"));
  const shortRuns = JSON.stringify(input).replace(/(.{1,40}?)\1{30,}/g, "«$1, many times»");
  return `at ${name}, run ${run} of seed ${seed}:\n${shortRuns.slice(0, LONGEST_QUOTE)}`;
}

async function feedShare(program, options) {
  const world = new World();
  try {
    await world.model(() => say("done"));
    const progressFile = join(world.root, "progress.json");
    const args = [program, JSON.stringify({ ...options, repository: REPOSITORY, progressFile })];
    const feeder = spawn(process.execPath, args, { cwd: world.cwd, env: world.env, detached: true });
    const watchdog = watch(feeder, progressFile);
    const [counts, stderr] = [feeder.stdout, feeder.stderr].map((stream) =>
      stream.setEncoding("utf8").toArray(),
    );
    const [code, signal] = await once(feeder, "close").finally(() => clearInterval(watchdog));
    if (code === 0) return JSON.parse((await counts).join(""));
    const how = signal === "SIGKILL" ? "hung" : "crashed";
    const words = (await stderr).join("").slice(0, 2 * LONGEST_QUOTE);
    throw new Error(`The feeder ${how} ${describeInput(progressFile, options.seed)}\n${words}`);
  } finally {
    world.close();
  }
}

export default {
  title: "spoilt input for the parsers",
  runs: 5000,
  shortRuns: 40,
  async run({ runs, seed, jobs: shares }) {
    const scratch = new World();
    try {
      const program = await bundleFeeder(scratch.root);
      const counts = {};
      await sideBySide(shares, shares, async (share) => {
        Object.assign(counts, await feedShare(program, { runs, seed, share, shares }));
      });
      const line = ([name, { accepted, refused }]) => [name, `${accepted} accepted, ${refused} refused`];
      return Object.fromEntries(Object.entries(counts).map(line).sort());
    } finally {
      scratch.close();
    }
  },
};
