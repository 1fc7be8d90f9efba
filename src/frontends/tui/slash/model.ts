// Choosing a provider, a model and an effort.
import { TiroError } from "../../../base/errors.ts";
import type { ModelSummary } from "../../../protocol/requests.ts";
import type { Setup } from "../../../protocol/setup.ts";
import { EFFORTS } from "../../common/presets.ts";
import type { App } from "../app.ts";
import { choose, matching, type Option } from "../dialogs/choice.ts";
import { askText } from "../dialogs/text-prompt.ts";
import { shortPath, tokens } from "../format.ts";
import { safeLine } from "../layout.ts";
import { modelName } from "../status/items.ts";
import { note, warning } from "../transcript/cell.ts";

type Tools = Pick<App, "ui" | "client" | "transcript" | "setup" | "config">;
type Settings = Readonly<Record<string, string>>;

interface Change {
  readonly settings: Settings;
  readonly saves?: boolean;
}

const OTHER_PROVIDER = { label: "Another provider…", value: "" };

export async function changeModel(app: App, name: string): Promise<void> {
  const change = name === "" ? await pickChange(app) : named(app, name);
  if (!change) return;
  await app.configure(change.settings);
  const { info } = app.session.thread;
  app.transcript.add(note(`The model is now ${modelName(info)}, from ${info.modelProvider}`));
  if (change.saves) await saveSettings(app, change.settings);
}

export async function changeEffort(app: App, wanted: string): Promise<void> {
  const present = EFFORTS.indexOf(app.session.thread.info.reasoningEffort ?? "medium");
  const options = EFFORTS.map((label) => ({ label, value: label }));
  const effort =
    wanted === ""
      ? await choose(app.ui, { title: "Reasoning effort", options, selected: present })
      : effortNamed(wanted, present);
  if (effort === undefined) return;
  await app.configure({ model_reasoning_effort: effort });
  app.transcript.add(note(`The model is now ${modelName(app.session.thread.info)}`));
}

/** Undefined for a step past either end. */
function effortNamed(name: string, present: number): string | undefined {
  if (name === "lower" || name === "higher") return EFFORTS[present + (name === "lower" ? -1 : 1)];
  if (EFFORTS.includes(name)) return name;
  throw new TiroError(`/effort takes ${EFFORTS.join(", ")}, lower or higher.`);
}

/** `PROVIDER/MODEL`, or a model of the present provider. */
function named({ setup, session }: App, name: string): Change {
  const provider = setup.providers.find(({ id }) => name.startsWith(`${id}/`))?.id;
  const model = provider ? name.slice(provider.length + 1) : name;
  return { settings: { model_provider: provider ?? session.thread.info.modelProvider, model } };
}

async function pickChange(app: App): Promise<Change | undefined> {
  const settings = await pickAnyModel(app);
  if (!settings) return undefined;
  const efforts = EFFORTS.map((label) => ({
    label,
    value: { settings: { ...settings, model_reasoning_effort: label } },
  }));
  const detail = safeLine(app.session.thread.info.reasoningEffort ?? "the model's own");
  return choose<Change>(app.ui, {
    title: "Reasoning effort",
    options: [{ label: "As it is", detail, value: { settings } }, ...efforts],
    variant: { hint: "also save as the default", of: (change) => ({ ...change, saves: true }) },
  });
}

async function pickAnyModel(app: App): Promise<Settings | undefined> {
  const { model: current, modelProvider } = app.session.thread.info;
  const inUse = { label: safeLine(current), detail: "in use", value: current };
  const isListed = app.setup.providers.some(({ id }) => id === modelProvider);
  const model = isListed
    ? await pickModel(app, modelProvider, [inUse, OTHER_PROVIDER])
    : OTHER_PROVIDER.value;
  if (model === undefined) return undefined;
  if (model !== OTHER_PROVIDER.value) return { model_provider: modelProvider, model };

  const provider = await choose(app.ui, { title: "Provider", options: providerOptions(app.setup) });
  return provider === undefined ? undefined : setUpProvider(app, provider);
}

/** Those that have a key come first. */
export function providerOptions({ providers }: Setup): Option<string>[] {
  const hasKey = ({ isReady, isLocal }: Setup["providers"][number]): number => Number(isReady && !isLocal);
  return providers
    .toSorted((a, b) => hasKey(b) - hasKey(a))
    .map(({ id, isLocal, isReady }) => {
      const state = isReady ? "ready" : "needs an API key";
      return { label: safeLine(id), detail: isLocal ? "a server on this machine" : state, value: id };
    });
}

/** Asks for the provider's key if it lacks one, and then for a model. */
export async function setUpProvider(tools: Tools, provider: string): Promise<Settings | undefined> {
  const { ui, client, setup } = tools;
  if (!setup.providers.find(({ id }) => id === provider)?.isReady) {
    const key = await askText(ui, {
      title: `API key for ${safeLine(provider)}`,
      detail: `It is saved in ${shortPath(setup.tiroHome)}, where only you can read it.`,
      isSecret: true,
    });
    if (!key) return undefined;
    await client.request("saveKey", { provider, key });
  }
  const model = await pickModel(tools, provider, []);
  return model === undefined ? undefined : { model_provider: provider, model };
}

/** Any name can be typed, since a provider's list may be missing or incomplete. */
async function pickModel(
  tools: Tools,
  provider: string,
  first: readonly Option<string>[],
): Promise<string | undefined> {
  const { ui, client, config, transcript } = tools;
  const listing = client.request("listModels", { config: { ...config, provider } });
  const { models, warnings } = await ui.waitFor(`Asking ${safeLine(provider)} for its models`, listing);
  for (const text of warnings) transcript.add(warning(text));
  const served = models.some(({ isServed }) => isServed) ? models.filter(({ isServed }) => isServed) : models;
  const others = served.filter(({ model }) => !first.some(({ value }) => value === model));
  const options = [...first, ...others.map(optionOf)];
  const search = (query: string): Option<string>[] => {
    const isNew = query !== "" && !options.some(({ value }) => value === query);
    const found = matching(options, query).sort(
      (a, b) => Number(b.label === query) - Number(a.label === query),
    );
    return isNew ? [...found, { label: safeLine(query), detail: "use this name", value: query }] : found;
  };
  return choose(ui, { title: `Models of ${safeLine(provider)}`, options, search });
}

function optionOf({ model, contextWindow, prices }: ModelSummary): Option<string> {
  const price = prices && prices.output > 0 && `$${prices.input} in, $${prices.output} out per 1M`;
  const detail = [price, contextWindow && tokens(contextWindow)].filter(Boolean).join(" · ");
  return { label: safeLine(model), detail, value: model };
}

export async function saveSettings({ client, transcript }: Tools, settings: Settings): Promise<void> {
  const edits = Object.entries(settings).map(([key, value]) => ({ path: [key], value }));
  const { path } = await client.request("writeSettings", { edits });
  transcript.add(note(`Saved as the default in ${shortPath(path)}`));
}
