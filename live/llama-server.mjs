// Serves the local model on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const MAX_REPLY_TOKENS = 256;
const START_LIMIT_MS = 180_000;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function isReady(origin) {
  const response = await fetch(`${origin}/health`).catch(() => undefined);
  return response?.ok ?? false;
}

/** Resolves with the server's base URL once the model is loaded. The server ends when this process exits. */
export async function startLlamaServer({ executable, weights, contextWindow }) {
  const port = await freePort();
  const flags = {
    "--host": "127.0.0.1",
    "--port": port,
    "--model": weights,
    "--ctx-size": contextWindow,
    "--n-predict": MAX_REPLY_TOKENS,
    "--parallel": 1,
    "--temp": 0,
  };
  const child = spawn(executable, ["--jinja", ...Object.entries(flags).flat().map(String)], {
    // Threads that spin while they wait slow everything down on a machine with other work to do.
    env: { OMP_WAIT_POLICY: "passive", ...process.env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  process.once("exit", () => child.kill("SIGKILL"));

  let logTail = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    logTail = (logTail + text).slice(-2000);
  });
  await once(child, "spawn");

  const origin = `http://127.0.0.1:${port}`;
  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await isReady(origin))) {
    const hasEnded = child.exitCode !== null || child.signalCode !== null;
    if (hasEnded || Date.now() > deadline) throw new Error(`${executable} did not start:\n${logTail}`);
    await sleep(250);
  }
  return `${origin}/v1`;
}
