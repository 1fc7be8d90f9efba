import { execFile } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, say, shell } from "../support/scripted-model.mjs";
import { TIRO } from "../support/world.mjs";

const ROOT = dirname(dirname(TIRO));
const EXAMPLES = [...readFileSync(join(ROOT, "docs/library.md"), "utf8").matchAll(/^```js\n(.*?)^```$/gms)];

/** For each example in turn: what the model does, and what the example then prints. */
const RUNS = [
  [[say("It bakes.")], /^It bakes\.\n$/],
  [[shell("true"), say("All pass.")], /^\$ .*true\nAll pass\.\n20 tokens\n$/],
  [
    [patch("*** Add File: a.js", "+x"), patch("*** Add File: NOTES.md", "+x")],
    /^Add .*a\.js\nAdd .*NOTES\.md\n$/,
  ],
  [
    [call("find_owner", { service: "billing" }), ({ output }) => say(JSON.stringify({ team: output }))],
    /^payments-team\n$/,
  ],
];

/** Puts the package, and nothing else, where the project finds it. */
function install(w) {
  const filter = (path) => !path.endsWith(".v8");
  for (const name of ["package.json", "dist"])
    cpSync(join(ROOT, name), w.path(`node_modules/tiro-agent/${name}`), { recursive: true, filter });
}

/** Resolves only if the program exits by itself, with 0. */
const run = (w, program, ...args) => promisify(execFile)(program, args, { cwd: w.cwd, env: w.env });

sandboxTest.for([...EXAMPLES.keys()])(
  "example %i of the manual runs, and exits by itself",
  async (index, { w }) => {
    const [script, printed] = RUNS[index];
    await w.model(script);
    install(w);
    const { stdout, stderr } = await run(w, process.execPath, w.write("example.mjs", EXAMPLES[index][1]));
    expect(stdout).toMatch(printed);
    expect(stderr).toBe("");
    expect(w.exists("a.js")).toBe(false);
  },
);

sandboxTest(
  "from CommonJS it has the same few names, takes an env and leaves the process alone",
  async ({ w }) => {
    await w.model([shell("echo $GIVEN")]);
    install(w);
    const program = `
    const library = require("tiro-agent");
    const listeners = () => process.eventNames().map((name) => String(name) + process.listenerCount(name)).join();
    async function main() {
      const before = listeners();
      const tiro = new library.Tiro({ env: { ...process.env, GIVEN: "by the host" } });
      const { items } = await (await tiro.startThread()).run("go");
      const isUntouched = listeners() === before;
      await tiro.close();
      const isSame = (await import("tiro-agent")).Tiro === library.Tiro;
      console.log(JSON.stringify([Object.keys(library).sort(), items[0].output, isUntouched, isSame]));
    }
    main();`;
    const { stdout } = await run(w, process.execPath, w.write("main.cjs", program));
    expect(JSON.parse(stdout)).toEqual([["Tiro", "TiroError", "TurnError"], "by the host\n", true, true]);
  },
);

test("the declarations have the promised names, and check in a strict project with nothing else", async ({
  w,
}) => {
  install(w);
  const declared = w
    .read("node_modules/tiro-agent/dist/index.d.cts")
    .matchAll(/^export (?:declare )?\w+ (\w+)/gm);
  expect(
    [...declared]
      .map(([, name]) => name)
      .sort()
      .join(" "),
  ).toBe(
    "Approval CallContext FileChange Input Item ItemStatus PlanStep Question Thread ThreadOptions Tiro TiroError " +
      "TiroOptions Tool TurnError TurnEvent TurnOptions TurnResult Usage Verdict",
  );

  const consumer = `
    import { Tiro, TurnError } from "tiro-agent";
    export async function main(): Promise<string | undefined> {
      const thread = await new Tiro().startThread({
        tools: [{ name: "a", description: "b", inputSchema: {}, run: (input: { n: number }) => input.n }],
        onApproval: ({ choices }) => choices[0] ?? false,
      });
      // @ts-expect-error
      await new Tiro().startThread({ sandbox: "none" });
      for await (const event of thread.stream("go")) if (event.type === "text") return event.delta;
      const kindOf = (error: unknown) => (error instanceof TurnError ? error.kind : undefined);
      return thread.run<{ team: string }>("go").then(({ output }) => output?.team, kindOf);
    }`;
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", lib: ["es2022"], types: [] };
  const files = [w.write("a.mts", consumer), w.write("b.cts", consumer)];
  w.write("tsconfig.json", JSON.stringify({ compilerOptions, files }));
  const checked = await run(w, join(ROOT, "node_modules/.bin/tsc")).catch((failure) => failure);
  expect(checked).toEqual({ stdout: "", stderr: "" });
});

test("a turn of exec loads neither protocol's SDK", async ({ w }) => {
  const watcher = `
    const fs = require("node:fs");
    const read = fs.readFileSync;
    fs.readFileSync = (path, ...rest) => {
      if (String(path).endsWith(".cjs")) fs.appendFileSync(${JSON.stringify(w.path("~/loaded"))}, path + "\\n");
      return read(path, ...rest);
    };`;
  await w.turn([say("hi")], { env: { NODE_OPTIONS: `--require ${w.write("~/watcher.cjs", watcher)}` } });
  const loaded = w.read("~/loaded").trim().split("\n");
  expect(loaded).toContain(join(ROOT, "dist/main.cjs"));
  expect(loaded.filter((path) => w.read(path).includes("ZodError"))).toEqual([]);
});
