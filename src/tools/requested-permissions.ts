import { resolve } from "node:path";
import * as v from "valibot";
import { NO_PERMISSIONS, type Permissions } from "../protocol/approvals.ts";
import type { ToolContext } from "./tool.ts";

const paths = v.optional(v.array(v.string()));

export const RequestedPermissions = v.object({
  file_system: v.optional(v.object({ read: paths, write: paths })),
  network: v.optional(v.object({ enabled: v.optional(v.boolean()) })),
});

/** The request with its paths made real, so that the approver sees where they lead. */
export async function resolvePermissions(
  requested: v.InferOutput<typeof RequestedPermissions>,
  cwd: string,
  { environment }: ToolContext,
): Promise<Permissions> {
  const absolute = (name: string): string =>
    resolve(
      cwd,
      name.replace(/^~(?=\/|$)/, () => environment.userHome),
    );
  const real = (names: readonly string[] = []): Promise<string[]> =>
    Promise.all(names.map(async (name) => (await environment.files.locate(absolute(name))).target));
  return {
    ...NO_PERMISSIONS,
    write: await real(requested.file_system?.write),
    read: await real(requested.file_system?.read),
    network: requested.network?.enabled ?? false,
  };
}
