// Makes docs/images/tui.svg from a run of the built program. The model is scripted; its commands and patch are real.
import { writeFileSync } from "node:fs";
import { finish, patch, say, shell, streamItems } from "../test/support/scripted-model.mjs";
import { World } from "../test/support/world.mjs";
import { TerminalRun } from "../test/tui/terminal.mjs";
import { terminalSvg } from "./terminal-svg.mjs";

const SOURCE = `/** Splits a list into pages. */
export function paginate(items, size) {
  const count = Math.floor(items.length / size);
  return Array.from({ length: count }, (_, i) => items.slice(i * size, (i + 1) * size));
}
`;
const TEST = `import { paginate } from "./src/paginate.js";
for (const [length, wanted] of [[4, 2], [5, 3], [0, 0]]) {
  const { length: got } = paginate(Array(length).fill(0), 2);
  console.log(got === wanted ? "ok  " : "FAIL", length, "items make", got, "pages");
  if (got !== wanted) process.exitCode = 1;
}
`;
const STEPS = [
  shell("node test.js"),
  shell("rg -n paginate src"),
  shell("cat src/paginate.js"),
  patch(
    "*** Update File: src/paginate.js",
    "@@",
    "-  const count = Math.floor(items.length / size);",
    "+  const count = Math.ceil(items.length / size);",
  ),
  shell("node test.js"),
  say(
    "`paginate` rounded the page count **down**, so a last page that was not full was dropped. It now rounds up, and all three cases pass.",
  ),
];

/** Reports about four bytes of the request as a token, as a provider would. */
function metered(item) {
  return (request, response) => {
    streamItems(response, [item]);
    const usage = {
      input_tokens: Math.round(request.raw.length / 4),
      output_tokens: Math.round(JSON.stringify(item).length / 4),
    };
    finish(response, { usage });
  };
}

const world = new World();
try {
  world.cwd = world.path("~/shop");
  world.write("src/paginate.js", SOURCE);
  world.write("test.js", TEST);
  world.write("package.json", '{ "type": "module" }\n');
  world.git("init", "-qb", "main");
  world.commit();
  // Under OpenAI's name, so that the turn is priced.
  const { url } = await world.model(STEPS.map(metered));
  world.write("~/.codex/config.toml", `model = "gpt-5.5"\nopenai_base_url = "${url}"\n`);
  world.env.OPENAI_API_KEY = world.env.MOCK_KEY;
  const run = new TerminalRun(world, ["--trust"], { columns: 100, rows: 50 });
  await run.sees("? for keys");
  await run.enter("The last page of search results is missing. Find out why and fix it.");
  await run.sees("Changed src/paginate.js", "context left");
  writeFileSync(new URL("../docs/images/tui.svg", import.meta.url), terminalSvg(run.terminal));
} finally {
  world.close();
}
