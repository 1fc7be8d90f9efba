import type { Launch } from "../../sandbox/sandbox.ts";
import type { ProcessRequest } from "../environment.ts";
import { type Child, startInherited, startPiped, startSeparate } from "./child.ts";
import type { FifoPool } from "./fifo-pool.ts";

export async function startChild(launch: Launch, io: ProcessRequest["io"], fifos?: FifoPool): Promise<Child> {
  switch (io.type) {
    case "inherit":
      return startInherited(launch);
    case "pipe":
      return startPiped(launch, await fifos?.take(), io.onOutput);
    case "separate":
      return startSeparate(launch, io);
    case "terminal":
      return (await import("./terminal.ts")).startInTerminal(launch, io.onOutput, io.size);
  }
}
