import { createServer } from "node:http";
import { describe, expect, onTestFinished } from "vitest";
import { parseAddress } from "../../src/frontends/app-server/transport/address.ts";
import { listen } from "../../src/frontends/app-server/transport/listen.ts";
import { parseCommandLine } from "../../src/frontends/cli/parse.ts";
import { openServer } from "../app-server/support.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";

const parse = (line) => parseCommandLine(line.split(" "));

describe("Codex's command lines", () => {
  test.for([
    "-c model=m --enable goals execpolicy check -r a.rules ls",
    "login status --disable goals",
    "completion zsh -c model=m",
    "doctor --all --ascii --no-color",
    "archive -m m --yolo -C . name",
  ])("%s is accepted", (line) => {
    expect(parse(line).warnings).toEqual([]);
  });

  test("the flags of a shell alias are passed over with a warning, and only before the command", () => {
    const { args, warnings } = parse("--search -s read-only mcp list --json");
    expect([args.has("sandbox"), args.has("json")]).toEqual([false, true]);
    expect(warnings).toEqual([
      "--search has no effect on tiro mcp list.",
      "--sandbox has no effect on tiro mcp list.",
    ]);
    expect(parse("--search -s read-only exec go")).toMatchObject({ warnings: [] });
    expect(() => parse("mcp list --search")).toThrow("has no flag --search");
  });

  test.for([
    ["-a untrusted app-server", /has no flag --ask-for-approval/],
    ["--oss app-server", /has no flag --oss/],
    ["-s read-only exec-server", /has no flag --sandbox/],
    ["exec-server -c shell_environment_policy.inherit=none", /has no flag --config/],
    ["--remote ws://host threads", /has no flag --remote/],
    ["exec --cloud --env e go", /no flag --cloud.*hosted service/],
    ["exec-server --listen ws://host", /no flag --listen.*stdin and stdout/],
    ["update", /no command "update".*Install/],
    ["app-server daemon bootstrap", /no command "app-server daemon bootstrap".*daemon start/],
    ["migrate-rollouts --apply", /as they are/],
  ])("%s is refused with the reason", ([line, reason]) => {
    expect(() => parse(line)).toThrow(reason);
  });

  test.for([[["--", "update"]], [["exec", "update"]], [["app-server daemon"]], [["update the docs"]]])(
    "%j is a prompt",
    ([argv]) => {
      expect(parseCommandLine(argv).args.operands).toEqual([argv.at(-1)]);
    },
  );
});

describe("tiro features", () => {
  test("a switch is saved in Tiro's home, and keeps the feature's options", async ({ w }) => {
    w.write("~/.codex/config.toml", "[features]\ncodex_hooks = false\n");
    w.write("~/.tiro/config.toml", "# Mine\n[features.token_budget]\nreminder_threshold_tokens = 9\n");
    expect(await w.run(["features", "enable", "token_budget"])).toMatchObject({
      code: 0,
      stdout: "Enabled feature `token_budget` in config.toml.\n",
      stderr: "",
    });
    expect(w.read("~/.tiro/config.toml")).toMatch(/^# Mine\n.*reminder_threshold_tokens = 9/s);

    const { stdout } = await w.run(["features", "list", "--disable", "goals"]);
    const rows = stdout.split("\n").map((line) => line.split(/ +/));
    expect(Object.fromEntries(rows.map((cells) => [cells[0], cells[2]]))).toMatchObject({
      token_budget: "true",
      hooks: "false",
      goals: "false",
      plugins: "true",
      memories: "false",
    });
  });

  test.for([
    [["enable", "memoris"], 1, /Did you mean `memories`/],
    [["enable", "undo"], 0, /`undo` has no effect in Tiro/],
    [["disable", "goals", "--enable", "goals"], 0, /--enable: `features.goals` overrides that/],
  ])("%j says what came of it", async ([args, code, message], { w }) => {
    expect(await w.run(["features", ...args])).toMatchObject({
      code,
      stderr: expect.stringMatching(message),
    });
    expect(w.exists("~/.tiro/config.toml")).toBe(code === 0);
  });
});

test("doctor --network-only tries the key at the provider", async ({ w }) => {
  const server = createServer(({ headers }, response) => {
    response.writeHead(headers.authorization === `Bearer ${w.env.MOCK_KEY}` ? 200 : 401).end("{}");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  w.configure(`http://127.0.0.1:${server.address().port}`);

  expect(await w.run(["doctor", "--network-only", "--summary"])).toMatchObject({
    code: 0,
    stdout: "ok       config\nok       key\nok       provider\n3 ok, 0 warning, 0 failed\n",
  });
  expect(await w.run(["doctor", "--network-only"], { env: { MOCK_KEY: "another" } })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^failed +provider: .*401/m),
  });
});

test("debug models --bundled needs no config that works", async ({ w }) => {
  w.write("~/.codex/config.toml", 'model_provider = "none"');
  const { stdout } = await w.run(["debug", "models", "--bundled"]);
  expect(JSON.parse(stdout).models).toContainEqual(expect.objectContaining({ slug: "gpt-5.5" }));
});

test("login says so when the key does not go where the config wants it", async ({ w }) => {
  w.write("~/.codex/config.toml", 'cli_auth_credentials_store = "keyring"');
  const { stderr } = await w.run(["login", "--with-api-key"], { input: w.env.MOCK_KEY });
  expect(stderr).toContain(`has no effect: the key is in ${w.path("~/.tiro/auth.json")}`);
});

test("archive --remote acts on the server's threads", async ({ w }) => {
  const { w: there, server } = await openServer();
  const listener = await listen(server, parseAddress("ws://127.0.0.1:0", {}), { admits: () => true });
  onTestFinished(() => listener.close());
  const client = await openClient(there);
  await client.run("go");
  await client.close();

  const { id } = client.thread.info;
  const run = await w.run(["archive", id, "--remote", listener.url, "--remote-auth-token-env", "MOCK_KEY"]);
  expect(run).toMatchObject({ code: 0, stdout: `Archived session ${id}.\n` });
  expect(there.rollouts()).toEqual([]);
});
