import * as v from "valibot";
import type { CommandControl } from "../../../engine/run-command.ts";
import { Size } from "../client-commands.ts";
import { checked } from "../rpc-error.ts";
import { type Call, type Method, maybeFlag } from "./method.ts";

const Typing = v.object({ deltaBase64: v.nullish(v.pipe(v.string(), v.base64())), closeStdin: maybeFlag });

/** The methods that act on a running command, which `find` takes from the parameters. */
export function commandControls(
  find: (params: unknown, call: Call) => Promise<CommandControl>,
): Record<"write" | "resize" | "kill", Method> {
  const control =
    <Params>(
      schema: v.GenericSchema<unknown, Params>,
      act: (command: CommandControl, params: Params) => void,
    ): Method =>
    async (given, call) => {
      const params = checked(schema, given);
      act(await find(given, call), params);
      return {};
    };
  return {
    write: control(Typing, (command, { deltaBase64, closeStdin }) => {
      if (deltaBase64) command.write(Buffer.from(deltaBase64, "base64"));
      if (closeStdin) command.closeInput();
    }),
    resize: control(v.object({ size: Size }), (command, { size }) => command.resize(size)),
    kill: control(v.object({}), (command) => command.kill()),
  };
}
