import { describe, expect } from "vitest";
import { sandboxTest as test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";

/** What Tiro tells the model was denied, for each script. */
async function denialsOf(w, scripts) {
  w.write("~/file", "x\n");
  const { last } = await w.turn([scripts.map((script) => shell(script, { yield_time_ms: 30000 }))]);
  return last.outputs.map((output) => output.match(/\nSandbox: (.*?) was denied/)?.[1].replace(w.home, "~"));
}

describe("evidence of a denial", () => {
  test("is found in the words of real programs", async ({ w }) => {
    w.write("~/.codex/auth.json", "{}");
    const cases = {
      "touch ~/a": "writing ~/a",
      "echo x > ~/b": "writing ~/b",
      'sh -c "echo x > ~/c"': "writing ~/c",
      'mkdir "$HOME/with space"': "writing ~/with space",
      "cp /etc/hostname ../home/d": "writing ~/d",
      "rm ~/file": "writing ~/file",
      "echo x | tee ~/e; true": "writing ~/e",
      "python3 -c \"open('$HOME/f', 'w')\"": "writing ~/f",
      "node -e \"fs.writeFileSync('$HOME/g', '')\"": "writing ~/g",
      "git commit --allow-empty -m x": `writing ${w.path(".git/index.lock")}`,
      "rmdir .claude": `writing ${w.path(".claude")}`,
      "cat ~/.codex/auth.json": "access to ~/.codex/auth.json",
      "echo 'curl: (6) Could not resolve host: example.test'; exit 6": "the network",
    };
    expect(await denialsOf(w, Object.keys(cases))).toEqual(Object.values(cases));
  });

  test("is not found in look-alikes", async ({ w }) => {
    const scripts = [
      "echo 'FAIL sandbox.test: expected permission denied'; exit 1",
      "echo x > script; ./script",
      "echo 'git@example.test: Permission denied (publickey).'; exit 128",
      "echo \"open 'out.txt': Read-only file system\"; exit 1",
      "echo '/dev/sda: Device or resource busy'; exit 1",
      'echo \'if (code === "EROFS") warn("Read-only file system")\'',
      "echo 'retrying after EAI_AGAIN'",
      "no-such-program",
    ];
    expect(await denialsOf(w, scripts)).toEqual(scripts.map(() => undefined));
  });
});
