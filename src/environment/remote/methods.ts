// What each end of a connection can be asked. The client numbers the processes and the output files.
import * as v from "valibot";
import { CHECKPOINT_METHODS } from "./checkpoint-methods.ts";
import type { Methods } from "./peer.ts";
import {
  bytes,
  ConfinementSchema,
  DestinationSchema,
  FileEditSchema,
  flag,
  HostListsSchema,
  HostRulingSchema,
  list,
  MachineSchema,
  maybe,
  PathPermissionsSchema,
  PermissionsSchema,
  path,
  remark,
  remarks,
  SandboxPolicySchema,
  text,
} from "./schemas.ts";

const id = v.number();
const nothing = v.void();
const confinement = maybe(ConfinementSchema);
const resolvedPolicy = v.object({ confinement, warnings: remarks });

export const SERVER_METHODS = {
  /** The first call. */
  describe: { params: v.object({ protocol: v.number(), cwd: maybe(text) }), result: MachineSchema },
  /** The second. After a reconnection, `earlier` is what it gave the first time, and that stands. */
  open: {
    params: v.strictObject({
      sandboxPolicy: SandboxPolicySchema,
      permissions: PathPermissionsSchema,
      variableSettings: v.record(text, v.unknown()),
      outputFolder: v.pipe(text, v.hexadecimal()),
      earlier: maybe(resolvedPolicy),
    }),
    result: resolvedPolicy,
  },

  locate: { params: v.object({ path }), result: v.object({ entry: path, target: path }) },
  exists: { params: v.object({ path }), result: flag },
  isFolder: { params: v.object({ path }), result: flag },
  read: { params: v.object({ path, confinement }), result: maybe(v.object({ bytes, mode: v.number() })) },
  commit: { params: v.object({ edits: list(FileEditSchema), confinement }), result: nothing },

  enforcement: {
    params: v.object({ confinement: ConfinementSchema }),
    result: v.variant("level", [
      v.object({ level: v.literal("full") }),
      v.object({ level: v.picklist(["weaker", "none"]), detail: remark }),
    ]),
  },
  widen: {
    params: v.object({ confinement: ConfinementSchema, grant: PermissionsSchema }),
    result: ConfinementSchema,
  },
  findDenial: {
    params: v.object({
      output: text,
      exitCode: v.number(),
      cwd: path,
      confinement: ConfinementSchema,
      writesFailAsPermission: flag,
    }),
    result: maybe(v.object({ what: remark, remedy: maybe(PermissionsSchema) })),
  },

  spawn: {
    params: v.strictObject({
      process: id,
      command: v.union([
        v.object({ shell: text, script: text, login: flag }),
        v.object({ argv: list(text) }),
      ]),
      cwd: path,
      variables: v.record(text, text),
      confinement,
      hostLists: maybe(HostListsSchema),
      distrustsWorkspace: maybe(flag),
      io: v.picklist(["pipe", "terminal"]),
    }),
    result: nothing,
  },
  type: { params: v.object({ process: id, text }), result: nothing },
  signal: { params: v.object({ process: id, name: v.picklist(["SIGINT", "SIGTERM"]) }), result: nothing },
  kill: { params: v.object({ process: id }), result: nothing },
  setHostLists: { params: v.object({ process: id, hostLists: HostListsSchema }), result: nothing },

  appendOutput: { params: v.object({ file: id, bytes }), result: nothing },
  describeOutput: { params: v.object({ file: id }), result: remark },
  discardOutput: { params: v.object({}), result: nothing },

  ...CHECKPOINT_METHODS,
} as const satisfies Methods;

export const CLIENT_METHODS = {
  output: { params: v.object({ process: id, bytes }), result: nothing },
  exited: { params: v.object({ process: id, code: v.number(), repairs: remarks }), result: nothing },
  askAboutHost: {
    params: v.object({ process: id, destination: DestinationSchema }),
    result: HostRulingSchema,
  },
  ruledOnHost: {
    params: v.object({ process: id, destination: DestinationSchema, ruling: HostRulingSchema }),
    result: nothing,
  },
} as const satisfies Methods;

export type ServerMethods = typeof SERVER_METHODS;
export type ClientMethods = typeof CLIENT_METHODS;
