import { describe, expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, say, sessionIn, shell } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";

const patient = { yield_time_ms: 30000 };
const outputOf = (result) => result.slice(result.indexOf("Output:\n") + "Output:\n".length);
const typeInto = (session_id, chars) => call("write_stdin", { session_id, chars, ...patient });

/** Starts `script`, and once it has made the file `ready`, types `chars` into it. */
function startThenType(w, script, chars, options) {
  const type = async (request) => {
    await until(() => w.exists("ready"));
    return typeInto(sessionIn(request), chars);
  };
  return [shell(script, { yield_time_ms: 250, ...options }), type];
}

describe.each([
  ["workspace-write", sandboxTest],
  ["danger-full-access", test],
])("under %s", (sandbox, it) => {
  it("a result has Codex's layout, with stdout and stderr in order", async ({ w }) => {
    w.write("sub dir/x", "");
    const script = "pwd; echo two >/dev/stderr; echo three | tee /dev/stdout; exit 7";
    const { last } = await w.turn([shell(script, { workdir: "sub dir", tty: null, ...patient })], {
      sandbox,
    });
    expect(last.output).toMatch(
      /^Chunk ID: [0-9a-f]{6}\nWall time: \d+\.\d{4} seconds\nProcess exited with code 7\nOriginal token count: \d+\nOutput:\n/,
    );
    expect(outputOf(last.output)).toBe(`${w.path("sub dir")}\ntwo\nthree\nthree\n`);
  });

  it("a terminal program takes input, also through /dev/tty", async ({ w }) => {
    const script = '[ -t 0 ] && touch ready && read name </dev/tty && echo "hi $name"';
    const run = await w.turn(startThenType(w, script, "Ada\n", { tty: true }), { sandbox });
    expect(run.last.output).toMatch(/exited with code 0[\s\S]*hi Ada/);
    expect(run.items.filter((item) => item.type === "command_execution")).toHaveLength(1);
  });

  it("a terminal loses none of its last output", async ({ w }) => {
    const { last } = await w.turn([shell("seq 4000", { tty: true, ...patient })], { sandbox });
    expect(outputOf(last.output).trim().split("\r\n")).toHaveLength(4000);
  });

  it.for([true, false])("Ctrl-C reaches the command's own trap (tty: %s)", async (tty, { w }) => {
    const script = "trap 'echo caught; exit 5' INT; touch ready; while :; do sleep 0.05; done";
    const { last } = await w.turn(startThenType(w, script, "\x03", { tty }), { sandbox });
    expect(last.output).toMatch(/exited with code 5[\s\S]*caught/);
  });

  it("a command inherits no other command's terminal", async ({ w }) => {
    const open = shell("sleep 600", { tty: true, yield_time_ms: 250 });
    const { last } = await w.turn([open, shell("ls /proc/$$/fd; true", patient)], { sandbox });
    expect(outputOf(last.output)).toBe("0\n1\n2\n");
  });

  it("a background job does not hold the call", async ({ w }) => {
    const { last } = await w.turn([shell("setsid sleep 600 & echo started", patient)], { sandbox });
    expect(last.output).toMatch(/exited with code 0[\s\S]*started/);
  });

  it.for(["SIGKILL", "SIGINT", "nothing"])(
    "no process outlives a Tiro ended by %s",
    async (signal, { w }) => {
      const sleep = `sleep 600.${process.pid}${Math.floor(Math.random() * 1e6)}`;
      const tree = `${sleep} & setsid ${sleep} & (env -i ${sleep} &) ; (setsid ${sleep} &) ; yes | ${sleep}`;
      const sleeping = () => processesWith(sleep.replace(" ", "\0"));
      const quick = { yield_time_ms: 250 };
      const lastStep = async () => {
        await until(() => sleeping().length >= 10);
        if (signal === "nothing") return say("done");
        run.child.kill(signal);
      };
      await w.model([[shell(tree, quick), shell(tree, { tty: true, ...quick })], lastStep]);
      const run = w.start(["exec", "-s", sandbox, "go"]);
      await run.done;

      // After kill -9 the clean-up necessarily comes later than the exit.
      if (signal === "SIGKILL") await until(() => sleeping().length === 0 && !w.exists(".tiro"));
      expect(sleeping()).toEqual([]);
      expect(w.exists(".codex")).toBe(false);
    },
  );

  it("commands get the login profile's variables, and no provider key", async ({ w }) => {
    w.write(
      "~/.bash_profile",
      "echo noise; export FROM_PROFILE=yes OPENAI_API_KEY=sk-profile PATH=/first:/usr/bin:/bin",
    );
    const env = { CODEX_API_KEY: "sk-codex", MINE: "two\nlines", PATH: `/chosen:${w.env.PATH}` };
    const { last } = await w.turn([shell("env"), shell("env", { login: false })], { sandbox, env });
    const [login, plain] = last.outputs;
    expect(login).toMatch(/^FROM_PROFILE=yes$/m);
    expect(login).toMatch(/^PATH=\/first:(.*:)?\/chosen:/m);
    expect(login).toContain("MINE=two\nlines\n");
    expect(plain).not.toContain("FROM_PROFILE");
    expect(login + plain).not.toMatch(/sk-|noise|TIRO_CARRIED/);
  });

  it("[shell_environment_policy] holds", async ({ w }) => {
    const tables = '[shell_environment_policy]\nexclude = ["DROP_*"]\nset = { ADDED = "1" }';
    const script = 'echo "$DROP_ME/$KEEP_ME/$ADDED"';
    const { last } = await w.turn([shell(script)], { sandbox, tables, env: { DROP_ME: "a", KEEP_ME: "b" } });
    expect(outputOf(last.output)).toBe("/b/1\n");
  });

  it("cut output keeps both ends, and names a file that a command can read", async ({ w }) => {
    const readBack = (request) => shell(`wc -l < ${request.output.match(/Full output: (\S+)/)[1]}`);
    const script = [
      shell("seq 1000", { max_output_tokens: 10 }),
      readBack,
      shell("seq 900000", patient),
      readBack,
    ];
    const run = await w.turn(script, { sandbox });
    const [small, smallCount, huge, hugeCount] = run.last.outputs.map(outputOf);
    expect(small).toMatch(
      /^Warning: truncated output \(original token count: 974\)\nTotal output lines: 1000\n\n1\n2\n[\d\n]+…964 tokens truncated…[\d\n]+\n1000\nFull output: /,
    );
    expect(huge).toMatch(
      /^Warning: .*\n\.\.\. \d+ bytes omitted \.\.\.\n\n1\n[\s\S]*\n900000\nFull output: /,
    );
    expect(huge.length).toBeLessThan(41_000);
    expect([smallCount, hugeCount]).toEqual(["1000\n", "900000\n"]);
    expect(run.items[2].aggregated_output).toMatch(/\n\.\.\. 5140319 bytes omitted \.\.\.\n/);
  });

  it("rg is on the PATH", async ({ w }) => {
    w.write("a.txt", "heron\n");
    expect(outputOf((await w.turn([shell("rg -l heron")], { sandbox })).last.output)).toBe("a.txt\n");
  });
});

describe("sessions", () => {
  const unconfined = { sandbox: "danger-full-access" };

  test("the model is told once when a yielded command ends, and can poll the rest", async ({ w }) => {
    let id: number;
    const run = await w.turn((request, _response, index) => {
      if (index === 0)
        return shell("until [ -e go ]; do sleep 0.02; done; echo late; exit 4", { yield_time_ms: 250 });
      id ??= sessionIn(request);
      if (!request.text.includes("<command_sessions>")) return shell("touch go; sleep 0.1");
      return request.output.includes("Unknown process") ? say("done") : typeInto(id, "");
    }, unconfined);
    expect(run.last.said("developer").match(/Session \d+ .* exited with code 4/g)).toHaveLength(1);
    expect(run.last.outputs.at(-2)).toMatch(/exited with code 4[\s\S]*late/);
    expect(run.last.output).toBe(
      `write_stdin failed: Unknown process id ${id}\nNo command is running. To run one, call exec_command with cmd.`,
    );
  });

  test("a command without a terminal takes no input", async ({ w }) => {
    const { last } = await w.turn(startThenType(w, "touch ready; sleep 600", "x\n"), unconfined);
    expect(last.output).toMatch(/^write_stdin failed: stdin is closed for this session/);
  });

  test("past 64 sessions one is ended, and the model is told which", async ({ w }) => {
    const start = (index) => shell(`exec sleep 600 # ${index}`, { yield_time_ms: 250 });
    const { last } = await w.turn(
      [start(0), Array.from({ length: 64 }, (_, index) => start(index + 1))],
      unconfined,
    );
    expect(last.said("developer")).toMatch(/Session \d+ \(.*# 0'\) was killed: at most 64/);
  });

  test.for([
    [{ cmd: "true", workdir: "nowhere" }, /workdir .*nowhere is not a folder/],
    [{ cmd: "echo \0" }, /NUL/],
    [{ cmd: `echo ${"x".repeat(200_000)}` }, /longer than the system allows/],
    [{ cmd: "true", shell: "/no/shell" }, /\/no\/shell: No such file/],
  ])("a command that cannot start says why (%#)", async ([args, message], { w }) => {
    expect((await w.turn([call("exec_command", args)], unconfined)).last.output).toMatch(message);
  });
});
