// What configured extensions add to a launch, against the same Tiro with none.
import { readdirSync } from "node:fs";
import { plainServer } from "../test/mcp/servers.mjs";
import { median } from "./statistics.mjs";
import { OFFLINE_CONFIG, runTurn, times, verify, WORKSPACE_WRITE } from "./turn.mjs";

const SERVERS = 10;
const TOOLS_EACH = 25;
const SKILLS = 200;
const ROUNDS = 5;
const HIGHEST_RATIO = 1.5;

function withServers(settings) {
  const servers = times(SERVERS, (index) =>
    plainServer(`server${index}`, { count: TOOLS_EACH, tools: [] }, settings),
  );
  return {
    ...WORKSPACE_WRITE,
    config: { ...OFFLINE_CONFIG, tables: [OFFLINE_CONFIG.tables, ...servers].join("\n") },
  };
}

function writeSkills(world) {
  for (let index = 0; index < SKILLS; index++) {
    const head = `name: skill-${index}\ndescription: Use when the task is about subject ${index}, from its first draft to its release.`;
    world.write(
      `~/.agents/skills/skill-${index}/SKILL.md`,
      `---\n${head}\n---\n${"A step to follow.\n".repeat(100)}`,
    );
  }
}

async function launches(world, setup) {
  const turns = [];
  for (let round = 0; round < ROUNDS; round++) turns.push(await runTurn(world, [], ["go"], setup));
  return { launchMs: median(turns.map(({ launchMs }) => launchMs)), request: turns.at(-1).lastRequest };
}

async function extensions(world) {
  const none = await launches(world, WORKSPACE_WRITE);
  writeSkills(world);
  // One run that waits for the servers makes them known.
  await runTurn(world, [], ["go"], withServers("required = true"));
  verify(
    readdirSync(world.path("~/.tiro/mcp/tools")).length === SERVERS,
    "each server's tools would be cached",
  );

  const { launchMs, request } = await launches(world, withServers(""));
  const offersServer = (index) => request.text.includes(`mcp__server${index} (${TOOLS_EACH})`);
  const offersSkill = (index) => request.text.includes(`(skill-${index}/SKILL.md): Use when`);
  verify(times(SERVERS, offersServer).every(Boolean), "the first request would offer each server's tools");
  verify(times(SKILLS, offersSkill).every(Boolean), "the first request would offer each skill");

  const name = `${SERVERS} MCP servers and ${SKILLS} skills`;
  return [
    { name: `launch, ${name}`, unit: "ms", value: launchMs, baseline: none.launchMs, target: HIGHEST_RATIO },
    {
      name: `first request, ${name}`,
      unit: "KB",
      value: request.raw.length / 1000,
      baseline: none.request.raw.length / 1000,
    },
  ];
}
extensions.onlyTiro = true;

export const extensionsWorkloads = { extensions };
