import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { describe, expect } from "vitest";
import { defaultModelFor } from "../../../src/model/embedded/defaults.ts";
import { pickWeights } from "../../../src/model/embedded/gguf-names.ts";
import { prepareEmbeddedModel } from "../../../src/model/embedded/prepare.ts";
import { runtimeFolder } from "../../../src/model/embedded/runtime.ts";
import { test } from "../../support/fixtures.ts";
import { listen, sendFile, startHub } from "./hub.ts";

const NAME = "tiny-Q4_K_M.gguf";
const BYTES = Buffer.concat([Buffer.from("GGUF"), randomBytes(300_000)]);
const FILES = { [NAME]: BYTES };
const FOLDER = "~/.tiro/models/acme/tiny";
const TOKEN = "hf_secret0123456789";

function prepare(w, hub, { name = "acme/tiny", env = {}, signal, onProgress, hasRuntime = true } = {}) {
  const home = w.path("~/.tiro");
  if (hasRuntime) fs.mkdirSync(runtimeFolder(home), { recursive: true });
  const said = [];
  const ui = { say: (text) => said.push(text), progress: onProgress ?? (() => {}) };
  const options = { name, home, ui, env: { HF_ENDPOINT: hub?.url, ...env } };
  return Object.assign(prepareEmbeddedModel({ ...options, signal: signal ?? new AbortController().signal }), {
    said,
  });
}

const stored = (w) => fs.readdirSync(w.path(FOLDER));
const isWhole = (w) => fs.readFileSync(w.path(`${FOLDER}/${NAME}`)).equals(BYTES);

describe("downloading weights", () => {
  test("says the size first, shows progress, and needs no network the next time", async ({ w }) => {
    const hub = await startHub(w, FILES);
    const progress = [];
    const first = prepare(w, hub, { onProgress: (...step) => progress.push([first.said.length, ...step]) });

    expect(await first).toMatchObject({ slug: "tiny-Q4_K_M", weights: w.path(`${FOLDER}/${NAME}`) });
    expect(first.said).toEqual([`Downloading ${NAME} (1 MB) into ${w.path("~/.tiro")}.`]);
    expect(progress).toContainEqual([1, NAME, BYTES.length, BYTES.length]);
    expect([stored(w), isWhole(w)]).toEqual([[NAME], true]);

    const second = prepare(w, hub);
    expect(await second).toEqual(await first);
    expect([second.said, hub.requests.length]).toEqual([[], 2]);
  });

  test("goes on from where a connection was cut", async ({ w }) => {
    const cutAfter = 70_000;
    const hub = await startHub(w, FILES, { serve: (...exchange) => sendFile(...exchange, cutAfter) });
    await prepare(w, hub);
    expect(isWhole(w)).toBe(true);
    const [first, ...later] = hub.downloads().map(({ headers }) => headers.range);
    expect(first).toBeUndefined();
    expect(later.at(-1)).toMatch(/^bytes=2\d{5}-$/);
  });

  test.for([
    ["with ranges", sendFile],
    ["without ranges", (_request, response, bytes) => response.end(bytes)],
  ])("resumes an interrupted run from a server %s", async ([, serveLater], { w }) => {
    const stall = (_request, response, bytes) => response.write(bytes.subarray(0, 1000));
    const hub = await startHub(w, FILES, {
      serve: (...exchange) => (hub.downloads().length === 1 ? stall : serveLater)(...exchange),
    });
    const stop = new AbortController();
    const interrupted = prepare(w, hub, { signal: stop.signal, onProgress: () => stop.abort("interrupt") });
    await expect(interrupted).rejects.toBe("interrupt");
    expect(stored(w)).toEqual([expect.stringMatching(/\.part$/)]);

    await prepare(w, hub);
    expect(hub.downloads().at(-1).headers.range).toBe("bytes=1000-");
    expect([stored(w), isWhole(w)]).toEqual([[NAME], true]);
  });

  test.for([
    ["other bytes", randomBytes(BYTES.length)],
    ["too many bytes", Buffer.concat([BYTES, BYTES])],
  ])("keeps nothing of a file with %s", async ([, wrong], { w }) => {
    const hub = await startHub(w, FILES, { serve: (_request, response) => response.end(wrong) });
    await expect(prepare(w, hub)).rejects.toThrow("does not match its published size and SHA-256");
    expect(stored(w)).toEqual([]);
  });

  test("gives up on a server that keeps failing, in its words and without the token", async ({ w }) => {
    const serve = (_request, response) => response.writeHead(503).end(`<h1>No room for ${TOKEN}</h1>`);
    const hub = await startHub(w, FILES, { serve });
    await expect(prepare(w, hub, { env: { HF_TOKEN: TOKEN } })).rejects.toThrow(
      `${hub.url}/acme/tiny/resolve/main/${NAME} failed with status 503: No room for [redacted].`,
    );
    expect(stored(w)).toEqual([]);
  });

  test("follows redirects, and gives the token to the hub alone", async ({ w }) => {
    const storage = await listen(w, (request, response) => sendFile(request, response, BYTES));
    const serve = ({ url }, response) =>
      response.writeHead(302, { location: url.includes("?") ? `${storage.url}/blob` : `${url}?again` }).end();
    const hub = await startHub(w, FILES, { serve });
    await prepare(w, hub, { env: { HF_TOKEN: TOKEN } });

    const logins = ({ requests }) => requests.map(({ headers }) => headers.authorization);
    expect(logins(hub)).toEqual(Array(3).fill(`Bearer ${TOKEN}`));
    expect([logins(storage), isWhole(w)]).toEqual([[undefined], true]);
  });

  test("ends a loop of redirects", async ({ w }) => {
    const serve = ({ url }, response) => response.writeHead(302, { location: url }).end();
    await expect(prepare(w, await startHub(w, FILES, { serve }))).rejects.toThrow("redirected too often");
  });

  test("goes through the user's proxy", async ({ w }) => {
    const proxy = await startHub(w, FILES);
    await prepare(w, { url: "http://hub.invalid" }, { env: { HTTP_PROXY: proxy.url } });
    expect(proxy.downloads()[0].url).toBe(`http://hub.invalid/acme/tiny/resolve/main/${NAME}`);
    expect(isWhole(w)).toBe(true);
  });

  test("fetches once when two runs start together, and ignores the claim of a dead process", async ({
    w,
  }) => {
    const hub = await startHub(w, FILES);
    w.write(`${FOLDER}/.lock.${spawnSync("true").pid}.0`, "");
    await Promise.all([prepare(w, hub), prepare(w, hub)]);
    expect([hub.downloads().length, stored(w), isWhole(w)]).toEqual([1, [NAME], true]);
  });

  test("fetches every shard, and a missing one again", async ({ w }) => {
    const shards = ["big-Q8_0-00001-of-00002.gguf", "big-Q8_0-00002-of-00002.gguf"];
    const hub = await startHub(w, Object.fromEntries(shards.map((name) => [`Q8_0/${name}`, BYTES])));
    await prepare(w, hub, { name: "acme/tiny:q8_0" });
    fs.rmSync(w.path(`${FOLDER}/${shards[1]}`));
    const { slug, weights } = await prepare(w, hub, { name: "acme/tiny:q8_0" });
    expect([slug, weights]).toEqual(["big-Q8_0", w.path(`${FOLDER}/${shards[0]}`)]);
    expect([stored(w), hub.downloads().length]).toEqual([shards, 3]);
  });

  test("refuses what does not fit the disk", async ({ w }) => {
    const hub = await startHub(w, FILES, { lfs: { size: 2 ** 52 } });
    await expect(prepare(w, hub)).rejects.toThrow(/needs [\d.]+ GB, and .* free/);
    expect(hub.downloads()).toEqual([]);
  });

  test.for([
    ["acme/absent", /status 404: Repository not found\. Check the model's name/],
    ["acme/tiny:Q2_K", /has no Q2_K weights\. It has tiny-Q4_K_M\.gguf\./],
    ["fix the test", /"fix the test" is not a model/],
    ["acme/../../x", /is not a model/],
    ["/absent/model.gguf", /Cannot read \/absent\/model\.gguf: no such file/],
    [import.meta.filename, /is not a GGUF file/],
  ])("explains a bad name (%#)", async ([name, message], { w }) => {
    await expect(prepare(w, await startHub(w, FILES), { name })).rejects.toThrow(message);
  });

  test("takes no file name that could leave the folder", async ({ w }) => {
    const hub = await startHub(w, { "../../evil-Q4_K_M.gguf": BYTES });
    await expect(prepare(w, hub)).rejects.toThrow("has no GGUF file");
  });
});

test("installs the runtime by the user's npm settings, not the workspace's, and whole or not at all", async ({
  w,
}) => {
  const refuse = (_request, response) => response.writeHead(404).end("{}");
  const [users, workspaces] = [await listen(w, refuse), await listen(w, refuse)];
  w.write("~/.npmrc", `registry=${users.url}\n`);
  w.write("~/.tiro/.npmrc", `registry=${workspaces.url}\n`);
  w.write("~/.tiro/package.json", "{}");
  fs.mkdirSync(w.path("~/.tiro/other-disk"));
  fs.symlinkSync("other-disk", w.path("~/.tiro/runtime"));
  const env = { HOME: w.home, npm_config_registry: workspaces.url };
  const run = prepare(w, undefined, { name: w.write("model.gguf", BYTES), env, hasRuntime: false });

  await expect(run).rejects.toThrow(/npm could not install the llama\.cpp runtime:\n.*404/s);
  expect(run.said[0]).toContain("the llama.cpp runtime (about 85 MB)");
  expect([users.requests.length > 0, workspaces.requests]).toEqual([true, []]);
  expect(fs.existsSync(runtimeFolder(w.path("~/.tiro")))).toBe(false);
});

test.for([
  [["m-Q8_0.gguf", "m-UD-Q4_K_M.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf"], undefined, ["m-Q4_K_M.gguf"]],
  [["m-Q4_K_M.gguf", "m-UD-Q4_K_M.gguf"], "UD-Q4_K_M", ["m-UD-Q4_K_M.gguf"]],
  [["m-BF16.gguf"], "F16", []],
  [["only.gguf", "only.gguf.0a.part"], undefined, ["only.gguf"]],
  [["m-F16.gguf", "m-F32.gguf"], undefined, []],
])("picks from %j by the quantisation %s", ([paths, quantisation, picked]) => {
  expect(pickWeights(paths, quantisation)).toEqual(picked);
});

test("the default model grows with the memory", () => {
  const defaults = [7.6, 15.4, 31, 62].map((gib) => defaultModelFor(gib * 2 ** 30));
  expect(defaults.map((name) => /(\d+)b/i.exec(name)[1])).toEqual(["4", "9", "20", "35"]);
  expect(() => defaultModelFor(4e9)).toThrow("4.0 GB of memory, too little");
});
