// Against the protocol's own reference servers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { call, chat, customCall } from "../support/scripted-model.mjs";
import { EVERYTHING, FILESYSTEM, nodeServer } from "./servers.mjs";
import { mcpCall, newWorld, openThread, PLAIN_MODEL } from "./support.ts";

const SETTINGS = 'required = true\nstartup_timeout_sec = 600\ndefault_tools_approval_mode = "approve"';
const DOCUMENT = "demo://resource/static/document/architecture.md";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function serveEverything(w, port) {
  const child = spawn(process.execPath, [EVERYTHING, "streamableHttp"], {
    env: { PORT: port },
    stdio: ["ignore", "ignore", "pipe"],
  });
  w.defer(() => child.kill("SIGKILL"));
  for await (const text of child.stderr.iterator({ destroyOnReturn: false }))
    if (text.includes("listening")) break;
  return child;
}

async function useEverything(w, tables) {
  const script = [
    mcpCall("all", "get_sum", { a: 2, b: 40 }),
    mcpCall("all", "get_tiny_image"),
    mcpCall("all", "trigger_long_running_operation", { duration: 0.02, steps: 2 }),
    call("list_mcp_resources", {}),
    call("list_mcp_resource_templates", { server: "all" }),
    call("read_mcp_resource", { server: "all", uri: DOCUMENT }),
    mcpCall("all", "trigger_elicitation_request"),
  ];
  const thread = await openThread(w, script, { tables });
  thread.send("go");
  const { requestId, inquiry } = await thread.next("inquiryRequested");
  const answer = { type: "elicitation", action: "accept", content: { name: "Ada" } };
  await thread.run({ type: "answerInquiry", requestId, answer });

  const [sum, , , resources, templates, document, form] = thread.outputs();
  expect(sum).toContain("42");
  expect(thread.requests[2].text).toContain('"type":"input_image"');
  expect(thread.seen.map(({ delta }) => delta)).toContain("1/2\n");
  expect(resources).toContain(DOCUMENT);
  expect(templates).toContain("uriTemplate");
  expect(document).toContain("Architecture");
  expect(inquiry).toMatchObject({ server: "all", schema: { properties: { name: { type: "string" } } } });
  expect(form).toContain("Ada");
  expect(thread.decisions("elicitation")).toEqual(["answered by user"]);
  expect(thread.warnings()).toEqual([]);
  return thread;
}

test("server-everything over stdio", async () => {
  await useEverything(newWorld(), nodeServer("all", [EVERYTHING], SETTINGS));
});

test("server-everything over HTTP, which dies in a call and comes back", async () => {
  const w = newWorld();
  const port = await freePort();
  const first = await serveEverything(w, port);
  const { thread } = await useEverything(
    w,
    `[mcp_servers.all]\nurl = "http://127.0.0.1:${port}/mcp"\n${SETTINGS}`,
  );
  const use = (tool, input) => thread.request("callMcpTool", { server: "all", tool, arguments: input });

  const endless = use("trigger-long-running-operation", { duration: 600, steps: 1 }).catch(
    ({ message }) => message,
  );
  await use("echo", { message: "the long call has arrived" });
  first.kill("SIGKILL");
  expect(await endless).toMatch(/connection to it broke|cannot be reached/);
  await serveEverything(w, port);
  expect((await use("echo", { message: "back" })).content[0].text).toContain("back");
});

test("with nobody to ask, a server's question is declined", async () => {
  const script = [mcpCall("all", "trigger_elicitation_request")];
  const thread = await openThread(
    newWorld(),
    script,
    { tables: nodeServer("all", [EVERYTHING], SETTINGS) },
    { isAttended: false },
  );
  await thread.run("go");
  expect(thread.outputs()[0]).toContain("declined");
  expect(thread.decisions("elicitation")).toEqual(["declined by code"]);
});

function bothServers(w) {
  w.write("note.txt", "a quiet heron");
  return nodeServer("files", [FILESYSTEM, w.cwd], SETTINGS) + nodeServer("all", [EVERYTHING], SETTINGS);
}

test("server-filesystem directly, and both through code mode", async () => {
  const w = newWorld();
  const cell = `const note = await tools.mcp__files__read_text_file({ path: "${w.path("note.txt")}" });
text((await tools.mcp__all__echo({ message: note.structuredContent.content })).content[0].text);
text((await tools.mcp__files__read_text_file({ path: "${w.path("absent")}" })).isError);`;
  const write = mcpCall("files", "write_file", { path: w.path("new.txt"), content: "made" });
  const thread = await openThread(w, [write, customCall("exec", cell)], {
    slug: "gpt-6.3-astra",
    tables: bothServers(w),
  });
  await thread.run("go");

  expect(w.read("new.txt")).toBe("made");
  expect(thread.requests[0].text).toContain("mcp__files__read_text_file(args: {");
  expect(thread.outputs()[1]).toMatch(/^Script completed.*Echo: a quiet heron\s+true/s);
});

test("both over Chat Completions, where a server's read_file and Tiro's stay apart", async () => {
  const w = newWorld();
  const chatCall = (name, input) =>
    chat(
      [
        {
          tool_calls: [
            {
              index: 0,
              id: `call_${name}`,
              type: "function",
              function: { name, arguments: JSON.stringify(input) },
            },
          ],
        },
      ],
      "tool_calls",
    );
  const path = w.path("note.txt");
  const script = [
    chatCall("mcp__files__read_file", { path }),
    chatCall("read_file", { path }),
    chatCall("mcp__all__get_sum", { a: 2, b: 40 }),
    chat([{ content: "ok" }]),
  ];
  const options = {
    slug: PLAIN_MODEL,
    wire: "chat",
    top: "model_context_window = 200000",
    tables: bothServers(w),
  };
  const thread = await openThread(w, script, options);
  expect(await thread.run("go")).toEqual({ status: "completed" });

  const results = thread.requests.at(-1).body.messages.filter(({ role }) => role === "tool");
  expect(results.map(({ content }) => /a quiet heron|42\./.exec(content)?.[0])).toEqual([
    "a quiet heron",
    "a quiet heron",
    "42.",
  ]);
  expect(thread.items().map(({ server, tool }) => `${server} ${tool}`)).toEqual([
    "files read_file",
    "all get-sum",
  ]);
});
