// A stdio server with no SDK, so that it starts at once and can break the rules.
// Its argument is JSON: `tools` replaces its list, `count` adds that many, `mute` never answers, `stubborn` ignores
// every request to end, `listsOnce` does not list what has grown, and
// `log` is a file that gets a line for each start and each cancellation.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const PAGE_SIZE = 100;
const options = JSON.parse(process.argv[2] ?? "{}");
const log = (line) => options.log && appendFileSync(options.log, `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const said = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, description = `The ${name} tool`) => ({
  name,
  description,
  annotations: { readOnlyHint: true },
  inputSchema: { type: "object", properties: { text: { type: "string", description: "What to work on" } } },
});

const results = {
  shout: ({ text }) => said(text.toUpperCase()),
  chart: () => ({
    content: [
      ...said('{"points": 3}').content,
      ...said("a remark").content,
      { type: "image", mimeType: "image/png", data: PNG },
    ],
    structuredContent: { points: 3 },
    _meta: { widget: "for-the-client" },
  }),
  complain: () => ({ ...said("no such row"), isError: true }),
  crash() {
    console.error(`out of cheese, with the key ${process.env.CHEESE_KEY}`);
    process.exit(3);
  },
  flood: () => said(Array.from({ length: 200_000 }, (_, index) => `row ${index}`).join("\n")),
  grow() {
    tools.push(tool("grown"));
    send({ method: "notifications/tools/list_changed" });
    return said("grew");
  },
  hang: () => void log("hanging"),
  surroundings: () => said(JSON.stringify({ env: process.env, cwd: process.cwd() })),
};
const listed =
  options.toolsFile && existsSync(options.toolsFile)
    ? JSON.parse(readFileSync(options.toolsFile, "utf8"))
    : options.tools;
const tools = [
  ...(listed ?? Object.keys(results).map((name) => tool(name))),
  ...Array.from({ length: options.count ?? 0 }, (_, index) =>
    tool(`report_${index}`, `Makes the report on district d${index}x`),
  ),
];
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "plain", version: "1" },
  }),
  "tools/list"(params) {
    if (options.listsOnce && tools.at(-1).name === "grown") return undefined;
    const end = Number(params?.cursor ?? 0) + PAGE_SIZE;
    return {
      tools: tools.slice(end - PAGE_SIZE, end),
      nextCursor: end < tools.length ? String(end) : undefined,
    };
  },
  "tools/call": ({ name, arguments: input }) =>
    Object.hasOwn(results, name) ? results[name](input) : said(`ran ${name}`),
};

if (options.stubborn) {
  process.on("SIGTERM", () => {});
  spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)", options.log], {
    detached: true,
    stdio: "ignore",
  });
}
log("started");
console.log("A banner, which is not JSON");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "notifications/cancelled") log("cancelled");
  if (id === undefined || options.mute) continue;
  const result = methods[method]?.(params);
  if (result) send({ id, result });
  else if (!methods[method]) send({ id, error: { code: -32601, message: "no such method" } });
}
