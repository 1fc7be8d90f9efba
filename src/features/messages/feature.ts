import { flag, readSettings, table } from "../../config/schema.ts";
import type { Feature } from "../../engine/feature.ts";

const schema = table(() => ({ features: table(() => ({ send_message_to_user_async: flag })) }));

/** Lets the model write to the user, or ask, and work on. */
export const messagesFeature: Feature = (context) => {
  const { agent, isAttended } = context.request;
  // A sub-agent writes to its parent.
  if (agent) return {};
  const isAskedFor = readSettings(schema, context.config.layers).features?.send_message_to_user_async;
  const knows = (name: string): boolean => context.model.extraTools?.includes(name) ?? false;

  return {
    async tools() {
      const writes = isAskedFor || knows("send_message_to_user_async");
      // Some catalogs have the second name for it.
      const asks = isAttended && (knows("request_user_input_async") || knows("send_user_message_async"));
      if (!writes && !asks) return [];
      const { askTool, writeTool } = await import("./tools.ts");
      return [...(asks ? [askTool] : []), ...(writes ? [writeTool] : [])];
    },
  };
};
