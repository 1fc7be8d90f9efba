// `/daemon`: shows the daemon of this machine, and starts or stops it.
import { askDaemon, type Facts, launchDaemon, stopDaemon } from "../../app-server/daemon/control.ts";
import type { App } from "../app.ts";
import { choose, type Option } from "../dialogs/choice.ts";
import { hang, safeLine } from "../layout.ts";
import { note } from "../transcript/cell.ts";

type Deed = "leave" | "start" | "restart" | "stop";

export async function manageDaemon({ ui, client, transcript }: App): Promise<void> {
  const say = (text: string): void => {
    transcript.add(note(text));
    ui.refresh();
  };
  const facts = await askDaemon();
  // The server that this thread is in may be the daemon.
  if (client.isRemote) return say(`${stateOf(facts)} To change that, run: tiro app-server daemon`);

  const body = (width: number): string[] => hang("  ", stateOf(facts), width);
  const deed = await choose(ui, { title: "The daemon", body, options: optionsFor(facts) });
  if (deed === undefined || deed === "leave") return;
  // A turn that has begun since the question gets its time to end.
  if (facts) await stopDaemon(facts.runningTurns > 0, say);
  if (deed === "stop") return say("Stopped the daemon");
  await launchDaemon([]);
  say("Started the daemon. To work in it, run: tiro agents");
}

function stateOf(facts: Facts | undefined): string {
  if (!facts) return "No daemon is running.";
  const { appServerVersion, pid, loadedThreads, runningTurns } = facts;
  const load = `Open threads: ${loadedThreads}. Running turns: ${runningTurns}.`;
  return `The daemon is Tiro ${safeLine(appServerVersion)}, process ${pid}. ${load}`;
}

function optionsFor(facts: Facts | undefined): Option<Deed>[] {
  const leave: Option<Deed> = { label: "Leave it so", value: "leave" };
  if (!facts) return [leave, { label: "Start it", value: "start" }];
  const detail = facts.runningTurns > 0 ? "interrupts its turns" : undefined;
  return [
    leave,
    { label: "Restart it, without the flags that it was given", detail, value: "restart" },
    { label: "Stop it", detail, value: "stop" },
  ];
}
