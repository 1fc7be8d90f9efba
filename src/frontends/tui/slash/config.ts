// Seeing and changing config.toml.
import { TiroError } from "../../../base/errors.ts";
import { resolvePaths } from "../../../config/layer.ts";
import { tableWith, valueAt } from "../../../config/toml.ts";
import type { SettingInfo } from "../../../protocol/setup.ts";
import type { App } from "../app.ts";
import { tick } from "../dialogs/checklist.ts";
import { choose, type Option } from "../dialogs/choice.ts";
import { confirm } from "../dialogs/confirm.ts";
import { askText } from "../dialogs/text-prompt.ts";
import { excerpt, hang, safeLine } from "../layout.ts";
import { dim } from "../style.ts";
import { save } from "./save.ts";

const UNSET = "unset";
const NEXT_THREAD = "A new thread starts with it (/new).";
const READ_AT_START = /^tui\.(raw_output_mode|vim_mode_default)$/;
const DISPLAY_KEY = /^(tui\.(?!thread_names)|history\.|\w+_agent_reasoning$)/;

/** `argument` is a key, a key and its value, or nothing. */
export async function changeSetting(app: App, argument: string): Promise<void> {
  const settings = await app.client.request("listSettings", { config: app.config });
  const [, key = "", typed = ""] = /^([^\s=]*)[\s=]*(.*)$/s.exec(argument) ?? [];
  const setting = key === "" ? await pickSetting(app, settings) : settings.find((each) => each.key === key);
  if (!setting && key !== "")
    throw new TiroError(`/config cannot change ${key}. With no key, it lists those that it can.`);
  const text = setting && (typed || (await askValue(app, setting)));
  if (!setting || !text) return;

  const value = parseValue(setting, text);
  if (value === undefined) throw new TiroError(problemWith(setting));
  const isRisky = value === "danger-full-access" || value === ":danger-full-access";
  if (isRisky && !(await confirm(app, "Turn the sandbox off for every new thread?", "turn it off"))) return;
  // In the file, a relative path would start at Tiro's home.
  const absolute = valueAt(
    resolvePaths(tableWith(setting.path, value), app.setup.cwd, process.env),
    setting.path,
  );
  await save(app, [{ path: setting.path, value: absolute }], whenItHolds(setting));
}

export async function changeFeatures(app: App): Promise<void> {
  const settings = await app.client.request("listSettings", { config: app.config });
  const features = settings.filter(({ key }) => key.startsWith("features."));
  const ticked = await tick(app.ui, {
    title: "Features",
    rows: features.map((feature) => ({
      label: safeLine(feature.key.slice("features.".length)),
      detail: feature.value === feature.fallback ? "" : `${feature.value ? "on" : "off"} in your config`,
      value: feature,
      isTicked: feature.value === true,
    })),
    verb: "save",
    preview: (width, _ticked, { summary }) => hang("  ", dim(safeLine(summary)), width),
  });
  const edits = features
    .filter((feature) => ticked && ticked.includes(feature) !== feature.value)
    .map(({ path, value }) => ({ path, value: !value }));
  if (edits.length > 0) await save(app, edits, NEXT_THREAD);
}

function whenItHolds({ key }: SettingInfo): string {
  if (READ_AT_START.test(key)) return "It holds from the next start.";
  return DISPLAY_KEY.test(key) ? "" : NEXT_THREAD;
}

/** Those that are set come first. A search looks in the descriptions too. */
function pickSetting({ ui }: App, settings: readonly SettingInfo[]): Promise<SettingInfo | undefined> {
  const sorted = settings.toSorted((a, b) => Number(a.source === null) - Number(b.source === null));
  const search = (query: string): Option<SettingInfo>[] => {
    const words = query.toLowerCase().split(/\s+/);
    const has = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
    return sorted
      .filter(({ key, summary }) => has(`${key} ${summary}`))
      .sort((a, b) => Number(has(b.key)) - Number(has(a.key)))
      .map((setting) => ({ label: safeLine(setting.key), detail: shown(setting), value: setting }));
  };
  return choose(ui, { title: "Settings", options: search(""), search });
}

function askValue({ ui }: App, setting: SettingInfo): Promise<string | undefined> {
  const { key, summary, source, choices, value } = setting;
  const title = safeLine(key);
  const about = safeLine(source ? `${summary} Set in ${source}.` : summary);
  if (setting.type === "choice") {
    const options = [...choices.map(String), UNSET].map((word) => ({ label: safeLine(word), value: word }));
    const selected = choices.findIndex((choice) => choice === (value ?? setting.fallback));
    return choose(ui, { title, body: (width) => hang("  ", dim(about), width), options, selected });
  }
  return askText(ui, {
    title,
    detail: `${about} The word ${UNSET} takes it out of Tiro's config.`,
    initial: value === null ? "" : asText(value),
    problemWith: (text) =>
      parseValue(setting, text) === undefined ? safeLine(problemWith(setting)) : undefined,
  });
}

function shown({ value, fallback, source }: SettingInfo): string {
  if (source !== null) return excerpt(asText(value));
  return fallback === null ? "" : `${excerpt(asText(fallback))} (default)`;
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Null removes the key. Undefined for what the setting does not take. */
function parseValue(setting: SettingInfo, text: string): unknown {
  if (text === UNSET) return null;
  const parsed = parseJson(text);
  const word = typeof parsed === "string" ? parsed : text;
  if (setting.type === "string") return word || undefined;
  if (setting.type === "choice") return setting.choices.find((choice) => String(choice) === word);
  return fits(setting, parsed) ? parsed : undefined;
}

function fits({ type, least, most }: SettingInfo, value: unknown): boolean {
  if (type === "list") return Array.isArray(value) && value.every((item) => typeof item === "string");
  if (typeof value !== "number" || (type === "integer" && !Number.isSafeInteger(value))) return false;
  return value >= (least ?? value) && value <= (most ?? value);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function problemWith({ key, type, choices, least, most }: SettingInfo): string {
  const range = `${least === null ? "" : ` from ${least}`}${most === null ? "" : ` up to ${most}`}`;
  const wanted = {
    choice: `one of ${choices.join(", ")}`,
    string: "some text",
    list: 'a list such as ["a", "b"]',
    integer: `a whole number${range}`,
    number: `a number${range}`,
  };
  return `${key} takes ${wanted[type]}.`;
}
