// `tiro mcp login` and `tiro mcp logout`.
import { spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { describeError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import type { Engine } from "../../engine/engine.ts";
import { TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { printWarning } from "../terminal-text.ts";
import { checkRegistration, say, serverName } from "./shared.ts";

const OPENERS: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

export async function login(args: Arguments, engine: Engine): Promise<number> {
  const name = serverName(args);
  checkRegistration(args);
  const scopes = args.has("scopes")
    ? args
        .values("scopes")
        .flatMap((list) => list.split(","))
        .filter(Boolean)
    : undefined;
  const { loginId, authorizationUrl } = await engine.request("startMcpLogin", {
    config: configRequest(args),
    name,
    scopes,
  });
  say(`To log in to '${name}', visit:\n${authorizationUrl}`);
  say("If the browser is on another machine, paste the address that it ends up at here.");
  if (!args.has("no-browser") && process.stdout.isTTY) openBrowser(authorizationUrl);

  const pasted = createInterface({ input: process.stdin, terminal: false }).on("line", (url) => {
    if (url.trim())
      engine
        .request("passMcpCallback", { loginId, url })
        .catch((error) => printWarning(describeError(error)));
  });
  await engine.request("finishMcpLogin", { loginId }).finally(() => pasted.close());
  say(`Successfully logged in to MCP server '${name}'.`);
  return 0;
}

export async function logout(args: Arguments, engine: Engine): Promise<number> {
  const name = serverName(args);
  const hadLogin = await engine.request("logoutMcp", { config: configRequest(args), name });
  say(hadLogin ? `Removed the login to '${name}'.` : `There is no login to '${name}'.`);
  return 0;
}

/** The address has been printed, so nothing is lost if this fails. */
function openBrowser(url: string): void {
  const [name = "", ...words] = OPENERS[process.platform] ?? ["xdg-open"];
  const programs = new TrustedPrograms(process.env.PATH, [realPath(tmpdir()), process.cwd()]);
  const opener = programs.find(name);
  // xdg-open is a script, and finds what it runs on the PATH.
  const env = { ...process.env, PATH: programs.environment.PATH };
  if (opener)
    spawn(opener, [...words, url], { env, stdio: "ignore", detached: true })
      .on("error", () => {})
      .unref();
}
