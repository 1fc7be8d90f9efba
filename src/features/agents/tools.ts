// What the model is told of the agent tools. What they do is loaded with the first call.
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { functionTool, optional, withoutParameters } from "../../tools/function-tool.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import type { Call } from "./call.ts";
import type { Face } from "./settings.ts";
import type { Caller } from "./shared.ts";
import type { Tree } from "./tree.ts";

const NAMESPACES = { v1: "multi_agent_v1", v2: "collaboration" };
const SPAWN =
  "Starts a sub-agent, which works alongside you in the same files and reports when it ends. Agents are costly: use them when asked to, or for large independent parts of a task.";

type Member = Caller & { readonly tree: { load(): Promise<Tree> } };
type Operations = typeof import("./operations.ts");
type Input<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

type Define = <Entries extends v.ObjectEntries>(
  name: string,
  description: string,
  entries: Entries,
  choose: (operations: Operations) => (call: Call, input: Input<Entries>) => unknown,
) => Tool;

export function agentTools(member: Member, face: Face, maySpawn: boolean): Tool[] {
  const define = definer(member, NAMESPACES[face]);
  const board = member.shared.settings.features?.agent_message_board ? boardTools(define) : [];
  if (face === "v2") return [...v2Tools(define, member), ...board];
  return maySpawn ? [...v1Tools(define, member), ...board] : board;
}

function spawnOptions({ shared }: Member) {
  const roles = shared.roles().map(({ name, description }) => `${name}: ${description}`);
  return {
    model: optional(v.string(), "Only if the user names one."),
    reasoning_effort: v.optional(v.string()),
    agent_type: optional(v.string(), `Its role.\n${roles.join("\n")}`),
    worktree: optional(v.boolean(), "Work in a separate git worktree of HEAD."),
  };
}

/** V1's `items` are taken, and not advertised. */
function trimmed(tool: Tool, { shared }: Member): Tool {
  return withoutParameters(tool, shared.roles().length > 0 ? ["items"] : ["items", "agent_type"]);
}

function v1Tools(define: Define, member: Member): Tool[] {
  const text = v.optional(v.string());
  const item = v.object({ type: text, text, path: text, name: text, image_url: text, audio_url: text });
  const task = { message: text, items: v.optional(v.array(item)) };
  const target = v.string();
  const spawn = {
    ...task,
    fork_context: optional(v.boolean(), "Give it this conversation."),
    ...spawnOptions(member),
  };
  const send = { target, ...task, interrupt: v.optional(v.boolean()) };
  const wait = { targets: v.array(target), timeout_ms: v.optional(v.number()) };
  return [
    trimmed(
      define("spawn_agent", SPAWN, spawn, (all) => all.v1.spawn),
      member,
    ),
    trimmed(
      define("send_input", "Gives an agent more to do.", send, (all) => all.v1.sendInput),
      member,
    ),
    define("wait_agent", "Waits until one of these agents ends.", wait, (all) => all.v1.wait),
    define("close_agent", "Ends an agent, and frees its place.", { target }, (all) => all.v1.close),
    define("resume_agent", "Reopens a closed agent.", { id: target }, (all) => all.v1.resume),
  ];
}

function v2Tools(define: Define, member: Member): Tool[] {
  const target = v.string();
  const mail = { target, message: v.string() };
  const spawn = {
    task_name: v.pipe(v.string(), v.description("Of a-z, 0-9 and _.")),
    message: v.string(),
    fork_turns: optional(v.string(), '"all" (default) gives it this conversation; or "none".'),
    ...spawnOptions(member),
  };
  return [
    trimmed(
      define("spawn_agent", SPAWN, spawn, (all) => all.v2.spawn),
      member,
    ),
    define("send_message", "Queues a message for an agent.", mail, (all) => all.v2.sendMessage),
    define("followup_task", "Gives an agent more to do, and wakes it.", mail, (all) => all.v2.followUp),
    define(
      "wait_agent",
      "Waits for mail or a report.",
      { timeout_ms: v.optional(v.number()) },
      (all) => all.v2.wait,
    ),
    define("list_agents", "Lists the agents.", { path_prefix: v.optional(v.string()) }, (all) => all.v2.list),
    define("interrupt_agent", "Stops an agent's turn.", { target }, (all) => all.v2.interrupt),
  ];
}

function boardTools(define: Define): Tool[] {
  const which = { post: optional(v.number(), "Without it, lists the latest posts.") };
  return [
    define(
      "post_to_board",
      "Posts a finding for all agents.",
      { message: v.string() },
      (all) => all.board.post,
    ),
    define("read_board", "Reads a post of the agents' board.", which, (all) => all.board.read),
  ];
}

function definer(member: Member, namespace: string): Define {
  return (name, description, entries, choose) => ({
    namespace,
    ...functionTool({
      name,
      description,
      input: v.object(entries),
      isExclusive: () => false,
      plan: (input, { report }, id) => ({
        async run(signal: AbortSignal) {
          const operations = await import("./operations.ts");
          const call = new operations.Call(await member.tree.load(), member, { id, report, signal });
          try {
            return await call.perform(() => choose(operations)(call, input));
          } catch (error) {
            throw error instanceof TiroError && !signal.aborted ? new ToolError(describeError(error)) : error;
          }
        },
      }),
    }),
  });
}
