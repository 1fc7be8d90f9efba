// Many threads at once in one app server.
import { spawnServer } from "../test/app-server/client.mjs";
import { say, shell } from "../test/support/scripted-model.mjs";
import { watchTreeMemory } from "./tree-memory.mjs";
import { OFFLINE_CONFIG, times, verify } from "./turn.mjs";

const THREADS = 100;
const STEPS = 10;
const TIME_LIMIT_MS = 600_000;
// Among so many, a command can outlast the default wait, and would then end after the next one has begun.
const PATIENT = { yield_time_ms: 30_000 };

const outputOf = (job, step) => `job ${job} step ${step}`;
const answerOf = (job) => `job ${job} is done`;

/** Each step but the last runs a sandboxed command, whose output names its thread and step. */
function nextStep(request) {
  const [, job] = request.said("user").match(/do job (\d+)/);
  const step = request.outputs.length + 1;
  return step < STEPS ? shell(`echo ${outputOf(job, step)}`, PATIENT) : say(answerOf(job));
}

async function runJob(client, cwd, job) {
  const threadId = await client.startThread({ cwd, sandbox: "workspace-write", approvalPolicy: "never" });
  const turn = await client.turn(threadId, `do job ${job}`);
  verify(turn.status === "completed", `job ${job} would complete: ${JSON.stringify(turn.error)}`);
  return { job, threadId, turnId: turn.id };
}

function verifyEvents(messages, { job, threadId, turnId }) {
  const heard = messages.filter(
    ({ method, params }) => params?.threadId === threadId && /^(item|turn)\//.test(method),
  );
  verify(
    heard.every(({ params }) => (params.turnId ?? params.turn.id) === turnId),
    `each event of job ${job} would name its turn`,
  );
  const told = heard
    .filter(({ method }) => /\/(started|completed)$/.test(method))
    .map(({ method, params: { item } }) => {
      const result = method === "item/completed" ? (item.aggregatedOutput ?? item.text) : undefined;
      return [method, item?.type, result?.trim()].filter(Boolean).join(" ");
    });
  const itemEvents = (type, result) => [`item/started ${type}`, `item/completed ${type} ${result}`.trim()];
  const expected = [
    "turn/started",
    ...itemEvents("userMessage", ""),
    ...times(STEPS - 1, (index) => itemEvents("commandExecution", outputOf(job, index + 1))).flat(),
    ...itemEvents("agentMessage", answerOf(job)),
    "turn/completed",
  ];
  verify(told.join() === expected.join(), `job ${job} would tell of each step in order:\n${told.join("\n")}`);
}

async function manyThreads(world) {
  const { requests } = await world.model(nextStep, OFFLINE_CONFIG);
  const client = await spawnServer(world);
  const timer = setTimeout(() => client.child.kill("SIGKILL"), TIME_LIMIT_MS);

  const peakMemoryMb = watchTreeMemory(client.child.pid);
  const startedAt = performance.now();
  const finished = Promise.all(times(THREADS, (job) => runJob(client, world.cwd, job)));
  const jobs = await Promise.race([finished, client.exited]).finally(() => clearTimeout(timer));
  const elapsedMs = performance.now() - startedAt;
  const memoryMb = peakMemoryMb();
  verify(Array.isArray(jobs), "the server would outlive the turns");
  client.child.stdin.end();
  await client.exited;

  verify(requests.length === THREADS * STEPS, "each step would make one request");
  for (const job of jobs) verifyEvents(client.messages, job);
  return [
    { name: `${THREADS} threads of ${STEPS} steps in one server`, unit: "ms", value: elapsedMs, target: 1 },
    { name: `peak memory, ${THREADS} threads`, unit: "MB", value: memoryMb, target: 1 },
  ];
}

export const serverWorkloads = { server: manyThreads };
