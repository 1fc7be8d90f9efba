// The requests that need no open thread.
import * as v from "valibot";
import type { Homes } from "../../config/config.ts";
import type { RequestContext } from "../../engine/host.ts";
import type { MemoryRequests } from "../../protocol/extensions/memory.ts";
import { ConfigRequestSchema, ThreadQuerySchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { Memory } from "./memory.ts";

async function open(homes: Homes): Promise<Memory> {
  return new (await import("./memory.ts")).Memory(homes);
}

export const memoryHandlers: Handlers<MemoryRequests, RequestContext> = {
  readMemory: {
    params: v.object({ config: ConfigRequestSchema }),
    run: async ({ config }, { homes, readConfig }) => (await open(homes)).overview(readConfig(config).layers),
  },
  runMemory: {
    params: v.object({
      config: ConfigRequestSchema,
      all: v.optional(v.boolean()),
      startedBy: v.optional(v.string()),
    }),
    run: async (job, context) => (await import("./pipeline.ts")).runPipeline(job, context),
  },
  forgetMemory: {
    params: v.object({ name: v.string() }),
    run: async ({ name }, { homes }) => (await open(homes)).forget(name),
  },
  setThreadMemory: {
    params: v.object({ query: ThreadQuerySchema, isRemembered: v.boolean() }),
    async run({ query, isRemembered }, { homes }) {
      const { findThread } = await import("../../store/find-thread.ts");
      const [{ id }, memory] = await Promise.all([findThread(homes, query), open(homes)]);
      if (isRemembered) await memory.folder.change(() => memory.ledger.setExcluded(id, false));
      else await memory.exclude(id);
      return null;
    },
  },
  clearMemory: {
    params: v.object({}),
    async run(_params, { homes }) {
      await (await open(homes)).clear();
      return null;
    },
  },
};
