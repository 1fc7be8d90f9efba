import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { openServer } from "./support.ts";

test("a client makes, reads, copies and removes files", async () => {
  const { w, client } = await openServer();
  const at = (method, name, more) => client.call(`fs/${method}`, { path: w.path(name), ...more });
  await at("createDirectory", "a/b");
  await at("writeFile", "a/b/c.bin", { dataBase64: "AP8K" });
  fs.symlinkSync("b", w.path("a/link"));
  const copy = { sourcePath: w.path("a"), destinationPath: w.path("copy") };
  await expect(client.call("fs/copy", copy)).rejects.toThrow(/recursive/i);
  await client.call("fs/copy", { ...copy, recursive: true });

  await expect(at("remove", "a", { recursive: false })).rejects.toThrow("not empty");
  await at("remove", "a");
  await at("remove", "a");
  expect(await at("readFile", "copy/link/c.bin")).toEqual({ dataBase64: "AP8K" });
  expect(await at("getMetadata", "copy/link")).toMatchObject({
    isDirectory: true,
    isSymlink: true,
    sizeBytes: null,
  });
  expect((await at("readDirectory", "copy")).entries).toEqual([
    { fileName: "b", isDirectory: true, isFile: false },
    { fileName: "link", isDirectory: true, isFile: false },
  ]);
  await at("remove", "copy/link");
  expect(w.exists("copy/b/c.bin")).toBe(true);
});

test("a request that could hang, flood or damage a file is refused", async () => {
  const { w, client } = await openServer();
  execFileSync("mkfifo", [w.path("pipe")]);
  fs.truncateSync(w.write("huge", ""), 32 * 2 ** 20 + 1);
  const path = w.write("kept", "mine");
  await expect(client.call("fs/readFile", { path: "kept" })).rejects.toThrow("must be an absolute path");
  await expect(client.call("fs/readFile", { path: w.path("huge") })).rejects.toThrow("more than");
  for (const method of ["fs/readFile", "fs/writeFile"])
    await expect(client.call(method, { path: w.path("pipe"), dataBase64: "" })).rejects.toThrow(
      "ordinary file",
    );
  await expect(client.call("fs/writeFile", { path, dataBase64: "plain text!" })).rejects.toThrow("base64");
  expect(w.read("kept")).toBe("mine");
});

test("a watch follows a file that is replaced, until it is ended", async () => {
  const { w, client } = await openServer();
  const path = w.write("src/a.txt", "one");
  const replace = () => fs.renameSync(w.write("src/a.tmp", "two"), path);
  await client.call("fs/watch", { watchId: "ended", path });
  await client.call("fs/watch", { watchId: "file", path });
  await client.call("fs/unwatch", { watchId: "ended" });
  await expect(client.call("fs/watch", { watchId: "file", path })).rejects.toThrow("exists");
  for (let round = 0; round < 2; round++) {
    replace();
    expect((await client.next("fs/changed")).params).toEqual({ watchId: "file", changedPaths: [path] });
  }
});

test("a file search session answers each query, for its own client only", async () => {
  const { w, client, connect } = await openServer();
  w.write("src/app.js", "");
  const query = { sessionId: "s", query: "app" };
  await client.call("fuzzyFileSearch/sessionStart", { sessionId: "s", roots: [w.cwd] });
  await client.call("fuzzyFileSearch/sessionUpdate", query);
  await client.next("fuzzyFileSearch/sessionCompleted");
  expect(client.heard("fuzzyFileSearch/sessionUpdated")).toMatchObject([
    { ...query, files: [{ path: "src/app.js" }] },
  ]);

  const other = await connect().initialize();
  await expect(other.call("fuzzyFileSearch/sessionUpdate", query)).rejects.toThrow("no file search");
  await client.call("fuzzyFileSearch/sessionStop", { sessionId: "s" });
  await expect(client.call("fuzzyFileSearch/sessionUpdate", query)).rejects.toThrow("no file search");
});
