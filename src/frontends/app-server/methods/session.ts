import * as v from "valibot";
import { describeError, TiroError } from "../../../base/errors.ts";
import { CODEX_VERSION, VERSION } from "../../../base/version.ts";
import { type Call, type Methods, maybeFlag, maybeTexts, method } from "./method.ts";

const Initialize = v.object({
  clientInfo: v.object({ name: v.string() }),
  capabilities: v.nullish(v.object({ optOutNotificationMethods: maybeTexts })),
});

const MAX_NAME_LENGTH = 200;
const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { darwin: "macos", win32: "windows" };

export const SESSION_METHODS: Methods = {
  initialize: method(Initialize, ({ clientInfo, capabilities }, call) => {
    const { connection, homes, reply } = call;
    if (connection.client) throw new TiroError("Already initialized");
    reply({
      // Clients take the first version in it for that of the protocol.
      userAgent: `codex-compatible/${CODEX_VERSION} tiro/${VERSION}`,
      codexHome: homes.tiro,
      platformFamily: process.platform === "win32" ? "windows" : "unix",
      platformOs: SYSTEMS[process.platform] ?? process.platform,
      tiroVersion: VERSION,
    });
    connection.client = {
      name: clientInfo.name.slice(0, MAX_NAME_LENGTH),
      mutedMethods: new Set(capabilities?.optOutNotificationMethods),
    };
    for (const summary of configWarnings(call))
      connection.notify("configWarning", { summary, details: null });
  }),

  "server/diagnostics": (_params, { server, threads }) => {
    const connections = [...server.connections];
    const gauges = {
      "app.connections": connections.length,
      "app.requests.in_flight": connections.reduce((sum, { openRequestCount }) => sum + openRequestCount, 1),
      "core.threads.live": threads.all.length,
      "core.turns.active": threads.all.filter(({ view }) => view.runningTurnId).length,
    };
    return {
      process: {
        id: process.pid,
        residentMemoryBytes: process.memoryUsage.rss(),
        physicalFootprintBytes: null,
      },
      gauges: Object.entries(gauges).map(([name, value]) => ({ name, value })),
    };
  },

  "tiro/server/stop": method(v.object({ interrupts: maybeFlag }), ({ interrupts }, { server, reply }) => {
    reply({});
    void (interrupts ? server.stop() : server.drain());
  }),
};

/** A config that cannot be read fails each thread, and not the server, so that a client can help to mend it. */
function configWarnings({ engine, config }: Call): readonly string[] {
  try {
    return engine.readConfig(config).warnings;
  } catch (error) {
    return [describeError(error)];
  }
}
