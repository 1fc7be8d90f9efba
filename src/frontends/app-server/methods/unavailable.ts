// What Tiro cannot do on any machine, said as Codex says it where it cannot either.
import * as v from "valibot";
import { CODES, RpcError } from "../rpc-error.ts";
import { type Methods, method, refused } from "./method.ts";

export const UNAVAILABLE_METHODS: Methods = {
  "windowsSandbox/readiness": () => ({ status: "notConfigured" }),

  "windowsSandbox/setupStart": method(
    v.object({ mode: v.picklist(["elevated", "unelevated"]) }),
    ({ mode }, { reply, connection }) => {
      // Clients wait for the notification, and show its error.
      reply({ started: true });
      const error = "Tiro has no sandbox for Windows. Run it in WSL.";
      connection.notify("windowsSandbox/setupCompleted", { mode, success: false, error });
    },
  ),

  "mcpServer/event/stream/start": refused(
    "Only ChatGPT's hosted apps have event streams, and Tiro has no such apps.",
  ),
  "mcpServer/event/stream/stop": () => ({}),

  "thread/prediction/request": () => {
    throw new RpcError(CODES.noMethod, "Tiro predicts no next message. Ask for one with thread/sample.");
  },
};
