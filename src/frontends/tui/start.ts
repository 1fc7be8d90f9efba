// The way into the terminal UI. The composer is drawn first; all else loads while the user types.
import { setImmediate as readKeys } from "node:timers/promises";
import { VERSION } from "../../base/version.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Arguments } from "../cli/arguments.ts";
import { readLaunch } from "./launch.ts";
import { bold, cyan, dim } from "./style.ts";
import { Ui } from "./ui.ts";

export async function startUi(args: Arguments, loadEngine: () => Promise<Engine>): Promise<number> {
  const launch = readLaunch(args);
  const ui = new Ui();
  try {
    ui.print(["", `${cyan("◆")} ${bold("Tiro")} ${dim(VERSION)}`]);
    ui.draw();
    await readKeys();
    const { run } = await import("./run.ts");
    return await run(ui, launch, loadEngine);
  } finally {
    ui.close();
  }
}
