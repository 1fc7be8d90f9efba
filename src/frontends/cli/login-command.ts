// `tiro login`, `tiro login status` and `tiro logout`. As in Codex, they print to stderr.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { printable } from "../../base/printable.ts";
import { AUTH_FILE } from "../../config/auth-file.ts";
import type { Config } from "../../config/config.ts";
import { describeSetting, mergeLayers } from "../../config/layer.ts";
import type { Engine } from "../../engine/engine.ts";
import { readStdin } from "../exec/prompt.ts";
import { printWarning } from "../terminal-text.ts";
import { type Arguments, UsageError } from "./arguments.ts";
import { providerRequest } from "./config-request.ts";

const UNCHECKED = "Authentication is checked when you send a request.";
/** The ends of a shorter key would give too much of it away. */
const SHORTEST_SHOWN_KEY = 21;

function say(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export async function login(args: Arguments, engine: Engine): Promise<number> {
  const wantsAccount = args.has("device-auth") || args.has("with-access-token");
  if (wantsAccount || !(args.has("with-api-key") || process.stdin.isTTY)) {
    throw new UsageError("Tiro signs in with an API key only. Pipe one to: tiro login --with-api-key");
  }
  const config = engine.readConfig(providerRequest(args, "openai"));
  const { id, auth } = config.model.provider;
  if (!process.stdin.isTTY) say("Reading API key from stdin...");
  const key = (await (process.stdin.isTTY ? askUnseen(`API key for ${id}: `) : readStdin(undefined))) ?? "";
  if (key.trim() === "") {
    say("No API key provided via stdin.");
    return 1;
  }

  await engine.request("saveKey", { provider: id, key });
  say(`API key saved. ${UNCHECKED}`);
  warnOfOtherStore(config);
  const now = engine.readConfig(providerRequest(args, "openai")).model.provider.auth;
  if (now.type === "missing") printWarning(now.message);
  if (auth.type === "command" || (now.type === "bearer" && now.token !== key.trim())) {
    say(`The environment or the config also has a key for ${id}, which is used first.`);
  }
  return 0;
}

export async function loginStatus(args: Arguments, engine: Engine): Promise<number> {
  const { id, auth } = engine.readConfig(providerRequest(args, "openai")).model.provider;
  if (auth.type === "missing" || auth.type === "none") {
    say("Not logged in");
    return 1;
  }
  say(
    auth.type === "bearer"
      ? `API key configured - ${masked(auth.token)}`
      : `A command supplies the token for ${id}`,
  );
  say(UNCHECKED);
  return 0;
}

export async function logout(args: Arguments, engine: Engine): Promise<number> {
  say((await engine.removeKeys(args.value("provider"))) ? "Successfully logged out" : "Not logged in");
  const { id, auth } = engine.readConfig(providerRequest(args, "openai")).model.provider;
  if (auth.type === "bearer") {
    say(
      `Tiro still finds a key for ${id} in the environment, the config or Codex's home, and leaves it there.`,
    );
  }
  return 0;
}

/** Whoever chose a keyring for Codex must not learn by chance that the key is in a file. */
function warnOfOtherStore({ layers, homes }: Config): void {
  const key = "cli_auth_credentials_store";
  const store = mergeLayers(layers)[key];
  if (store !== "keyring" && store !== "ephemeral") return;
  const file = join(homes.tiro, AUTH_FILE);
  printWarning(
    `${describeSetting(layers, [key])} has no effect: the key is in ${file}, which only you can read.`,
  );
}

function masked(key: string): string {
  return key.length < SHORTEST_SHOWN_KEY ? "***" : `${key.slice(0, 8)}***${key.slice(-5)}`;
}

/** Reads a line from the terminal without showing it. Ctrl-C and Ctrl-D give none. */
function askUnseen(question: string): Promise<string | undefined> {
  // With no output to echo to, readline still edits the line.
  const lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(question);
  return new Promise((resolve) => {
    lines.once("line", (line) => {
      resolve(line);
      lines.close();
    });
    lines.once("close", () => {
      process.stderr.write("\n");
      resolve(undefined);
    });
  });
}
