import * as v from "valibot";
import { once } from "../../base/async.ts";
import { ConfigRequestSchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { SetupRequests } from "../../protocol/setup.ts";
import type { RequestContext } from "../host.ts";

const InFolder = v.object({ config: ConfigRequestSchema });

const DEFAULT_MATCHES = 50;

const FIXED_HANDLERS: Omit<Handlers<SetupRequests, RequestContext>, "searchFiles"> = {
  readSetup: {
    params: InFolder,
    async run({ config }, { readConfig, findModel }) {
      const { describeSetup } = await import("../../config/describe-setup.ts");
      return describeSetup(await findModel(readConfig(config)));
    },
  },
  writeSettings: {
    params: v.object({
      edits: v.array(
        v.object({ path: v.pipe(v.array(v.string()), v.nonEmpty()), value: v.nonOptional(v.unknown()) }),
      ),
    }),
    async run({ edits }, { homes }) {
      const { writeSettings } = await import("../../config/write-settings.ts");
      return { path: await writeSettings(homes, edits) };
    },
  },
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
  removeKey: {
    params: v.object({ provider: v.string() }),
    run: async ({ provider }, { homes }) =>
      (await import("../../config/login.ts")).removeKeys(homes, provider),
  },
  listSettings: {
    params: InFolder,
    async run({ config }, { readConfig, installation }) {
      const { listSettings } = await import("../../config/list-settings.ts");
      return listSettings(readConfig(config).layers, installation.distFolder);
    },
  },
  createWorktree: {
    params: InFolder,
    async run({ config }, { readConfig, env }) {
      const { createWorktree } = await import("../../environment/local/worktree.ts");
      return { cwd: await createWorktree(readConfig(config), env) };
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

export function setupHandlers(): Handlers<SetupRequests, RequestContext> {
  const fileSearch = once(
    async () => new (await import("../../environment/local/file-search.ts")).FileSearch(),
  );
  return {
    ...FIXED_HANDLERS,
    searchFiles: {
      params: v.object({
        roots: v.array(v.string()),
        query: v.pipe(v.string(), v.maxLength(1000)),
        limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
      }),
      run: async ({ roots, query, limit = DEFAULT_MATCHES }, context) =>
        (await fileSearch()).search(roots, query, limit, context),
    },
  };
}
