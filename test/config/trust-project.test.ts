import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { load, trust, trustEntry } from "./load.ts";

const CONFIG = "~/.tiro/config.toml";
const modeOf = (path) => fs.statSync(path).mode & 0o777;

test("saves the root once, privately, and only in Tiro's home", async ({ w }) => {
  w.write("app/a.txt", "");
  await trust(w, { cwd: w.path("app") });
  await trust(w);
  expect(w.read(CONFIG)).toBe(trustEntry(w.cwd));
  expect([modeOf(w.path("~/.tiro")), modeOf(w.path(CONFIG))]).toEqual([0o700, 0o600]);
  expect(fs.readdirSync(w.home, { recursive: true }).sort()).toEqual([
    ".codex",
    ".tiro",
    ".tiro/config.toml",
  ]);
});

test.for([
  ["no projects", "history.max_bytes = 9223372036854775807"],
  ["other projects", trustEntry("/other", "untrusted")],
  ["an empty entry", '[projects."CWD"]\n[tui]\nmouse_scroll_speed = 1.0'],
  ["an inline table", 'projects = { "/other" = { trust_level = "trusted" } }'],
  ["dotted keys", 'projects."/other".trust_level = "trusted"'],
])("keeps comments and keys in a file with %s", async ([, rest], { w }) => {
  const start = '# Mine.\nmodel   =   "a" # Aligned.\n';
  w.write(CONFIG, start + rest.replace("CWD", w.cwd));
  await trust(w);
  expect(w.read(CONFIG)).toContain(start);
  expect(w.read(CONFIG)).toContain(rest.split("\n").at(-1).replace(/ }$/, ""));
  expect(load(w)).toMatchObject({ project: { trust: "trusted" }, model: { slug: "a" }, warnings: [] });
});

test("a folder's name stays text", async ({ w }) => {
  const cwd = w.path('../a."b"]\\\n c');
  fs.mkdirSync(cwd);
  await trust(w, { cwd });
  expect(load(w, { cwd })).toMatchObject({ project: { trust: "trusted" }, warnings: [] });
});

test("writes through a link", async ({ w }) => {
  fs.mkdirSync(w.path("~/.tiro"));
  fs.symlinkSync(w.write("~/dotfiles/tiro.toml", "# Linked.\n"), w.path(CONFIG));
  await trust(w);
  expect(fs.lstatSync(w.path(CONFIG)).isSymbolicLink()).toBe(true);
  expect(w.read("~/dotfiles/tiro.toml")).toBe(`# Linked.\n\n${trustEntry(w.cwd)}`);
});

test("never overrules distrust", async ({ w }) => {
  w.write("~/.codex/config.toml", trustEntry(w.cwd, "untrusted"));
  await trust(w);
  await trust(w, { ignoreUserConfig: true });
  expect(w.exists("~/.tiro")).toBe(false);
});

test("leaves a broken config as it is", async ({ w }) => {
  w.write(CONFIG, "model = ");
  await expect(trust(w)).rejects.toThrow("config.toml:1:");
  expect(w.read(CONFIG)).toBe("model = ");
});

test("names the file that it cannot save", async ({ w }) => {
  w.write("~/.tiro", "a file in the folder's place");
  await expect(trust(w)).rejects.toThrow(`Cannot write ${w.path(CONFIG)}`);
});
