// What must be settled before the first thread: a model that can answer, and trust in the folder.
import { describeError } from "../../base/errors.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";
import type { Setup } from "../../protocol/setup.ts";
import type { Surroundings } from "./app.ts";
import { choose, type Option } from "./dialogs/choice.ts";
import { shortPath } from "./format.ts";
import { hang, safe } from "./layout.ts";
import { providerOptions, saveSettings, setUpProvider } from "./slash/model.ts";
import { cyan, dim } from "./style.ts";
import { failure, note } from "./transcript/cell.ts";

/** The config to start with; undefined if the user would rather leave. */
export async function firstRun(surroundings: Surroundings, setup: Setup): Promise<ConfigRequest | undefined> {
  const { config } = surroundings.launch;
  const settled =
    setup.missing === null || config.local ? { ...config } : await chooseModel(surroundings, setup);
  if (!settled || setup.trust !== null) return settled;
  return (await askTrust(surroundings, setup)) ? settled : undefined;
}

async function chooseModel(surroundings: Surroundings, setup: Setup): Promise<ConfigRequest | undefined> {
  const { ui, client, launch, transcript } = surroundings;
  const tools = { ui, client, transcript, setup, config: launch.config };
  const embedded = { label: "An open model inside Tiro", detail: "no key; downloads it once", value: null };
  const options: Option<string | null>[] = [
    ...providerOptions(setup),
    ...(client.isRemote ? [] : [embedded]),
  ];
  // Its later lines are advice for the command line, which this list replaces.
  const [cause = ""] = setup.missing?.split("\n") ?? [];
  const body = (width: number): string[] => hang("  ", dim(safe(cause)), width);
  for (let isUnasked = true; ; isUnasked = false) {
    const provider = await choose(ui, {
      title: "Where should the model come from?",
      body,
      options,
      escapeHint: "quit",
      isUnasked,
    });
    if (provider === undefined) return undefined;
    if (provider === null) {
      transcript.add(note("To use this model next time, run: tiro --local"));
      return { ...launch.config, local: true };
    }
    try {
      const settings = await setUpProvider(tools, provider);
      if (!settings) continue;
      await saveSettings(tools, settings);
      return { ...launch.config, oss: undefined, flags: { ...launch.config.flags, ...settings } };
    } catch (error) {
      transcript.add(failure(describeError(error)));
    }
  }
}

/** Returns whether to go on. */
async function askTrust({ ui, client, launch }: Surroundings, setup: Setup): Promise<boolean> {
  const explanation =
    "In a trusted folder Tiro may edit files without asking, and loads the project's own settings, hooks and rules. Commands stay in the sandbox.";
  const trusts = await choose(ui, {
    title: "Do you trust this folder?",
    body: (width) => [
      ...hang("  ", cyan(shortPath(setup.projectRoot)), width),
      ...hang("  ", dim(explanation), width),
    ],
    options: [
      { label: "Yes, and remember that", value: true, key: "y" },
      { label: "No, go on without trusting it", value: false, key: "n" },
    ],
    escapeHint: "quit",
    isUnasked: true,
  });
  if (trusts) await client.request("trustProject", { config: launch.config });
  return trusts !== undefined;
}
