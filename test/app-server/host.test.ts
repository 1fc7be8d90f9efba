import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { openServer } from "./support.ts";

test("a new client hears what is wrong with the config", async () => {
  const { w, client, connect } = await openServer();
  const warningsWith = async (text) => {
    w.write("~/.codex/config.toml", text);
    const later = await connect().initialize();
    await later.call("thread/loaded/list");
    return later.heard("configWarning");
  };
  const about = (words) => [{ summary: expect.stringContaining(words), details: null }];
  expect(await warningsWith('modle = "x"')).toEqual(about("modle"));
  expect(await warningsWith("\nmodel =")).toEqual(about("config.toml:2"));
  expect(client.heard("configWarning")).toEqual([]);
});

sandboxTest("gitDiffToRemote gives a patch of all that is not pushed, and lets no filter write", async () => {
  const { w, client } = await openServer();
  const ask = () => client.call("gitDiffToRemote", { cwd: w.path("sub") });
  w.write("sub/kept", "one\n");
  w.commit();
  await expect(ask()).rejects.toThrow("No commit of this branch is on a remote");
  w.git("update-ref", "refs/remotes/origin/main", "HEAD");
  const sha = w.git("rev-parse", "HEAD").trim();
  expect(await ask()).toEqual({ sha, diff: "" });

  w.write("committed", "two\n");
  w.commit();
  w.write("sub/kept", "three\n");
  w.write("-new file", Buffer.from([0, 1, 2]));
  w.write(".git/info/attributes", "kept filter=spy");
  w.git("config", "filter.spy.clean", "touch ran 2>/dev/null; cat");
  const result = await ask();
  expect([result.sha, w.exists("ran")]).toEqual([sha, false]);

  w.git("config", "--unset", "filter.spy.clean");
  w.git("reset", "--hard", sha);
  w.git("clean", "-f");
  w.git("apply", w.write("~/diff", result.diff));
  expect(["committed", "sub/kept", "-new file"].map((name) => w.read(name))).toEqual([
    "two\n",
    "three\n",
    "\0\x01\x02",
  ]);
});
