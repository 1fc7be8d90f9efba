// The commands about the provider's account.
import { TiroError } from "../../../base/errors.ts";
import type { App } from "../app.ts";
import { confirm } from "../dialogs/confirm.ts";
import { safeLine } from "../layout.ts";
import { isFast } from "../status/items.ts";
import { note } from "../transcript/cell.ts";
import { requireIdle, switchedTo } from "./command.ts";

export async function toggleFast(app: App, argument: string): Promise<void> {
  const isOn = switchedTo("fast", argument, isFast(app));
  const settings = { service_tier: isOn ? "fast" : "" };
  const config = { ...app.config, flags: { ...app.config.flags, ...settings } };
  const setup = await app.client.request("readSetup", { config });
  if (isOn && setup.serviceTier !== "fast")
    throw new TiroError(
      `There is no fast tier here: ${setup.provider} has none, or features.fast_mode is off.`,
    );
  await app.configure(settings);
  app.setup = setup;
  const told = "Fast mode is on until you quit. It asks for the provider's priority tier, which costs more.";
  app.transcript.add(note(isOn ? told : "Fast mode is off"));
}

/** It quits, since the open thread still holds the key. */
export async function logout(app: App): Promise<void> {
  requireIdle(app);
  const { client, config, transcript, session } = app;
  const provider = session.thread.info.modelProvider;
  if (!(await confirm(app, `Remove the saved key for ${safeLine(provider)}, and quit?`, "remove it"))) return;
  const elsewhere = "in the environment, the config or Codex's home";
  if (!(await client.request("removeKey", { provider })))
    throw new TiroError(`Tiro has saved no key for ${provider}. It leaves alone one that is ${elsewhere}.`);
  const { missing } = await client.request("readSetup", { config: { ...config, provider } });
  transcript.add(note(`Removed the key for ${provider}.${missing ? "" : ` Another may be ${elsewhere}.`}`));
  app.quit();
}
