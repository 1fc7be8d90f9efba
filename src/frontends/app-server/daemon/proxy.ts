// `tiro app-server proxy`: a server's socket on stdin and stdout, as for a client at the other end of ssh.
import { once } from "node:events";
import { connect } from "node:net";
import { describeError, errorCode, TiroError } from "../../../base/errors.ts";
import type { Arguments } from "../../cli/arguments.ts";
import { socketPath } from "../transport/address.ts";

/** The bytes pass as they are, so the client speaks WebSocket through it. */
export async function proxy(args: Arguments): Promise<number> {
  const path = socketPath(args.value("sock"), process.env);
  const socket = connect(path);
  await once(socket, "connect").catch((error: unknown) => {
    throw new TiroError(
      `Cannot reach ${path}: ${errorCode(error) ?? describeError(error)}. Run: tiro app-server daemon start`,
    );
  });
  process.stdin.pipe(socket);
  socket.pipe(process.stdout, { end: false });
  process.stdout.on("error", () => socket.destroy());
  // A server that has gone can fail a last write, which is no fault of either side.
  await new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
  return 0;
}
