import * as fs from "node:fs";
import { join } from "node:path";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { homeWriteError, makePrivateFolder, PRIVATE_FILE, writeAll } from "../../base/private-files.ts";
import { readOpenFile } from "../../base/read-limited.ts";
import { decodeUserText } from "../../base/text.ts";
import { MAX_RULES_MIB } from "./load-rules.ts";
import { ruleHost } from "./network-host.ts";
import { type NetworkRule, NO_RULES, type RuleSet } from "./rule-set.ts";

/** A save takes about a millisecond, so a lock of this age was left by a process that died. */
const STALE_LOCK_MS = 5000;
const LOCK_POLL_MS = 5;

export function savePrefixRule(tiroHome: string, prefix: readonly string[]): RuleSet {
  if (prefix.length === 0) throw new TiroError("Cannot save a rule with no words. Name a command.");
  const source = saveLine(
    tiroHome,
    `prefix_rule(pattern=[${prefix.map(quoted).join(", ")}], decision="allow")`,
  );
  return { ...NO_RULES, prefixRules: [{ pattern: prefix.map((word) => [word]), decision: "allow", source }] };
}

export function saveNetworkRule(
  tiroHome: string,
  writtenHost: string,
  protocol: NetworkRule["protocol"],
  decision: NetworkRule["decision"],
): RuleSet {
  const host = ruleHost(writtenHost);
  if (host === undefined || host !== ruleHost(host)) {
    throw new TiroError(`Cannot save a rule for ${quoted(writtenHost)}. Name one host, such as example.com.`);
  }
  const line = `network_rule(host=${quoted(host)}, protocol="${protocol}", decision="${decision}")`;
  return { ...NO_RULES, networkRules: [{ host, protocol, decision, source: saveLine(tiroHome, line) }] };
}

/** A Starlark string, in which nothing is invisible to someone who reads the file. */
function quoted(word: string): string {
  const hex = (character: string, digits: number): string =>
    (character.codePointAt(0) ?? 0).toString(16).padStart(digits, "0");
  const escaped = word
    .replace(/["\\]/g, "\\$&")
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) =>
      character.length === 1 ? `\\u${hex(character, 4)}` : `\\U${hex(character, 8)}`,
    );
  return `"${escaped}"`;
}

/** Returns the line's `FILE:LINE`. */
function saveLine(tiroHome: string, line: string): string {
  const folder = join(tiroHome, "rules");
  const file = join(folder, "default.rules");
  try {
    makePrivateFolder(folder);
    return `${file}:${whileLocked(`${file}.lock`, () => appendOnce(file, line))}`;
  } catch (error) {
    throw errorCode(error)
      ? homeWriteError(file, error)
      : new TiroError(
          `Cannot add a rule to ${file}: ${describeError(error)}. Move some rules to another file.`,
        );
  }
}

function appendOnce(file: string, line: string): number {
  const fd = fs.openSync(file, "a+", PRIVATE_FILE);
  try {
    const bytes = readOpenFile(fd, MAX_RULES_MIB);
    const lines = decodeUserText(bytes).split("\n");
    if (lines.includes(line)) return lines.indexOf(line) + 1;

    const endsInNewline = lines.at(-1) === "";
    const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
    const added = Buffer.from(endsInNewline ? `${line}\n` : `\n${line}\n`, isUtf16 ? "utf16le" : "utf8");
    // No later run could load it.
    if (bytes.length + added.length > MAX_RULES_MIB * 2 ** 20)
      throw new Error(`it would be larger than ${MAX_RULES_MIB} MiB`);
    try {
      writeAll(fd, added);
    } catch (error) {
      // Half a line would stop every later run.
      fs.ftruncateSync(fd, bytes.length);
      throw error;
    }
    return endsInNewline ? lines.length : lines.length + 1;
  } finally {
    fs.closeSync(fd);
  }
}

function whileLocked<T>(lock: string, action: () => T): T {
  while (!tryLock(lock)) {
    const takenAt = fs.lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - takenAt) > STALE_LOCK_MS) fs.rmSync(lock, { force: true });
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_POLL_MS);
  }
  try {
    return action();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

function tryLock(lock: string): boolean {
  try {
    fs.writeFileSync(lock, "", { flag: "wx", mode: PRIVATE_FILE });
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}
