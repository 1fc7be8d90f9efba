import * as v from "valibot";
import { ConfigRequestSchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { SetupRequests } from "../../protocol/setup.ts";
import type { RequestContext } from "../host.ts";

const InFolder = v.object({ config: ConfigRequestSchema });

export const setupHandlers: Partial<Handlers<SetupRequests, RequestContext>> = {
  trustProject: {
    params: InFolder,
    async run({ config }, { env }) {
      const { trustProject } = await import("../../config/trust-project.ts");
      await trustProject({ ...config, env });
      return null;
    },
  },
  saveKey: {
    params: v.object({ provider: v.string(), key: v.string() }),
    async run({ provider, key }, { homes }) {
      const { saveKey } = await import("../../config/login.ts");
      saveKey(homes, provider, key);
      return null;
    },
  },
  listModels: {
    params: InFolder,
    async run({ config }, { env, readConfig }) {
      const { listModels } = await import("../../model/catalog/list-models.ts");
      return listModels(readConfig(config).model, env);
    },
  },
};
