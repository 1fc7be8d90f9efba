// Plays a user of the built command for the official conformance suite, which passes the server's URL last.
// It adds the server, has a scripted model call each tool, accepts each form, and logs in when told to.
import { spawnServer } from "../app-server/client.mjs";
import { call, say } from "../support/scripted-model.mjs";
import { until, World } from "../support/world.mjs";

const MOST_LOGINS = 3;
const ARGUMENTS = { add_numbers: { a: 5, b: 3 } };
/** The suite expects this document of a client that names itself by one. */
const METADATA_DOCUMENT = "https://conformance-test.local/client-metadata.json";

const w = new World();

function clientFlags() {
  if (process.env.MCP_CONFORMANCE_SCENARIO === "auth/basic-cimd")
    return ["--oauth-client-id", METADATA_DOCUMENT];
  const { client_id: id, client_secret: secret } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
  return [...(id ? ["--oauth-client-id", id] : []), ...(secret ? ["--oauth-client-secret", secret] : [])];
}

function callEachTool(request) {
  if (request.outputs.length > 0) return say("done");
  const names = request.body.tools.flatMap(
    (tool) => tool.tools?.map(({ name }) => `${tool.name}__${name}`) ?? tool.name ?? [],
  );
  const calls = names.filter((name) => name.startsWith("mcp__suite__"));
  return calls.length > 0
    ? calls.map((name) => call(name, ARGUMENTS[name.split("__")[2]] ?? {}))
    : say("no tools");
}

/** Returns all that Tiro said. */
async function useServer() {
  const client = await spawnServer(w);
  client.watch(({ id, method }) => {
    if (method === "mcpServer/elicitation/request")
      client.send({ id, result: { action: "accept", content: {} } });
  });
  const config = {
    "mcp_servers.suite.required": true,
    "mcp_servers.suite.default_tools_approval_mode": "approve",
  };
  const { result } = await client.ask("thread/start", { config });
  if (result) await client.turn(result.thread.id);
  client.child.stdin.end();
  await client.exited;
  return JSON.stringify(client.messages);
}

async function logIn(words) {
  const run = w.start([...words, "--no-browser"], { input: null });
  await until(() => run.stdout.includes("paste") || run.code !== undefined);
  const [url] = /^http\S+$/m.exec(run.stdout) ?? [];
  if (url) await fetch(url);
  const { code, stderr } = await run.done;
  if (code !== 0) throw new Error(stderr);
}

try {
  await w.model(callEachTool, { slug: "some-open-model" });
  await w.run(["mcp", "add", "suite", "--url", process.argv.at(-1), ...clientFlags()]);
  for (let logins = 0; ; logins++) {
    const [, command] = /Run `tiro (mcp login [^`]*)`/.exec(await useServer()) ?? [];
    if (!command || logins === MOST_LOGINS) break;
    await logIn(command.split(" "));
  }
} finally {
  w.close();
}
