// The folder that the thread works in.
import { resolveUserPath } from "../../../config/homes.ts";
import type { App } from "../app.ts";
import { shortPath } from "../format.ts";
import { note, warning } from "../transcript/cell.ts";
import { requireIdle } from "./command.ts";

export async function changeFolder(app: App, name: string): Promise<void> {
  const { session, transcript } = app;
  if (name === "") return transcript.add(note(session.thread.info.cwd));
  requireIdle(app);
  await moveTo(app, resolveUserPath(name, session.thread.info.cwd, process.env));
}

export async function moveTo(app: App, cwd: string): Promise<void> {
  const { session, client, transcript } = app;
  const config = { ...app.config, cwd };
  const setup = await client.request("readSetup", { config });
  await session.thread.request("configure", { cwd });
  app.config = config;
  app.setup = setup;
  transcript.add(note(`Now working in ${shortPath(setup.cwd)}`));
  if (setup.trust !== "trusted")
    transcript.add(warning("This folder is not trusted. To trust it, run tiro --trust there."));
}
