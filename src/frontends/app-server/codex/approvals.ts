// Approvals as Codex's requests. An answer never grants more than the client said.
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import {
  type Action,
  type ApprovalAnswer,
  type ApprovalRequest,
  NO_PERMISSIONS,
  type Permissions,
} from "../../../protocol/approvals.ts";
import { unknownAction } from "./command-actions.ts";
import { type Prompt, reader } from "./prompt.ts";

type ActionOf<Type extends Action["type"]> = Extract<Action, { type: Type }>;

const DECLINE: ApprovalAnswer = { type: "decline" };
const NO_FORM = { type: "object", properties: {} };

const MAX_GRANTED_PATHS = 1000;

const paths = v.nullish(v.pipe(v.array(v.string()), v.maxLength(MAX_GRANTED_PATHS)), []);
const Entry = v.object({
  path: v.object({ type: v.string(), path: v.optional(v.string()) }),
  access: v.string(),
});
const entries = v.nullish(v.pipe(v.array(Entry), v.maxLength(MAX_GRANTED_PATHS)), []);
const Decided = v.object({
  decision: v.union([
    v.picklist(["accept", "acceptForSession", "decline", "cancel"]),
    v.object({ acceptWithExecpolicyAmendment: v.object({ execpolicy_amendment: v.array(v.string()) }) }),
    v.object({
      applyNetworkPolicyAmendment: v.object({
        network_policy_amendment: v.object({ host: v.string(), action: v.picklist(["allow", "deny"]) }),
      }),
    }),
  ]),
});
const Granted = v.object({
  permissions: v.object({
    network: v.nullish(v.object({ enabled: v.nullish(v.boolean()) })),
    fileSystem: v.nullish(v.object({ read: paths, write: paths, entries }), {}),
  }),
  scope: v.nullish(v.picklist(["turn", "session"])),
  strictAutoReview: v.nullish(v.boolean()),
});
const Elicited = v.object({
  action: v.picklist(["accept", "decline", "cancel"]),
  _meta: v.nullish(v.object({ persist: v.optional(v.unknown()) })),
});
const Lasting = v.picklist(["session", "always"]);

type Decision = v.InferOutput<typeof Decided>["decision"];

export function approvalPrompt(request: ApprovalRequest, cwd: string): Prompt<ApprovalAnswer> {
  const { action, itemId, reason } = request;
  const about = { itemId, reason, startedAtMs: Date.now() };
  const read = reader(Decided, ({ decision }) => answerFor(decision, request));
  switch (action.type) {
    case "command":
    case "stdin":
    case "host": {
      const params = { ...about, ...commandParams(action, request), ...offers(request) };
      return { method: "item/commandExecution/requestApproval", params, read };
    }
    case "patch":
      return { method: "item/fileChange/requestApproval", params: { ...about, grantRoot: null }, read };
    case "permissions":
      return {
        method: "item/permissions/requestApproval",
        params: { ...about, cwd, permissions: codexPermissions(action.permissions) },
        read: reader(Granted, (granted) => grantAnswer(granted, action.permissions)),
      };
    case "tool":
      return toolPrompt(action, request);
  }
}

function commandParams(action: ActionOf<"command" | "stdin" | "host">, request: ApprovalRequest): object {
  if (action.type === "command") {
    const { command, cwd } = action;
    // A client may show an action in place of the command, and what is approved must be seen whole.
    return { kind: "command", command, cwd, commandActions: [unknownAction(command)] };
  }
  // One command can raise several of these.
  const approvalId = request.id;
  if (action.type === "stdin") {
    const reason = `${request.summary}: ${request.reason}`;
    return { kind: "writeStdin", approvalId, command: action.command, reason };
  }
  const networkApprovalContext = { host: action.host, protocol: codexProtocol(action.protocol) };
  return { kind: "command", approvalId, networkApprovalContext };
}

export function codexProtocol(protocol: string): string {
  return protocol === "http" || protocol === "https" ? protocol : "socks5Tcp";
}

function offers({ choices, action }: ApprovalRequest): object {
  const offered = choices.map((choice) => decisionFor(choice, action));
  const [narrowest] = choices;
  const reach = narrowest?.type === "accept" ? narrowest.reach : undefined;
  const amendments = offered.flatMap((decision) =>
    typeof decision === "object" && "applyNetworkPolicyAmendment" in decision
      ? [decision.applyNetworkPolicyAmendment.network_policy_amendment]
      : [],
  );
  return {
    availableDecisions: [...new Set(offered)],
    additionalPermissions: reach?.type === "widened" ? codexPermissions(reach.permissions) : undefined,
    proposedExecpolicyAmendment: choices.find((choice) => choice.type === "alwaysAllowPrefix")?.prefix,
    proposedNetworkPolicyAmendments: amendments.length > 0 ? amendments : undefined,
  };
}

function decisionFor(choice: ApprovalAnswer, action: Action): Decision {
  switch (choice.type) {
    case "accept":
      return choice.scope === "thread" ? "acceptForSession" : "accept";
    case "alwaysAllowPrefix":
      return { acceptWithExecpolicyAmendment: { execpolicy_amendment: [...choice.prefix] } };
    case "alwaysAllowHost":
    case "alwaysBlockHost": {
      const host = action.type === "host" ? action.host : "";
      const rule = choice.type === "alwaysAllowHost" ? "allow" : "deny";
      return { applyNetworkPolicyAmendment: { network_policy_amendment: { host, action: rule } } };
    }
    case "decline":
      return "decline";
    case "abort":
      return "cancel";
  }
}

/** The first match is the narrowest. A lasting yes that was not on offer counts for this time only. */
function answerFor(decision: Decision, { choices, action }: ApprovalRequest): ApprovalAnswer {
  const matching = (wanted: Decision): ApprovalAnswer | undefined =>
    choices.find((choice) => isDeepStrictEqual(decisionFor(choice, action), wanted));
  const isYes =
    decision === "acceptForSession" ||
    (typeof decision === "object" && "acceptWithExecpolicyAmendment" in decision);
  return matching(decision) ?? (isYes ? matching("accept") : undefined) ?? DECLINE;
}

export function codexPermissions({ read, write, network }: Permissions): object {
  return {
    network: network ? { enabled: true } : null,
    fileSystem: read.length + write.length > 0 ? { read, write } : null,
  };
}

/** The gate holds it to what was asked for. */
function grantAnswer(
  { permissions: { network, fileSystem }, scope, strictAutoReview }: v.InferOutput<typeof Granted>,
  wanted: Permissions,
): ApprovalAnswer {
  if (fileSystem.entries.some(({ access }) => access !== "read" && access !== "write"))
    return { type: "decline", note: "A grant cannot have exceptions. Ask for narrower paths." };
  const pathsTo = (wantedAccess: "read" | "write"): string[] => {
    const named = fileSystem.entries.flatMap(
      ({ path, access }) => (access === wantedAccess && path.path) || [],
    );
    return [...new Set([...fileSystem[wantedAccess], ...named])];
  };
  const only = {
    ...NO_PERMISSIONS,
    read: pathsTo("read"),
    write: pathsTo("write"),
    network: !!network?.enabled,
  };
  if (isDeepStrictEqual(only, NO_PERMISSIONS)) return DECLINE;
  return {
    type: "accept",
    scope: scope === "session" ? "thread" : "turn",
    ...(!isDeepStrictEqual(only, wanted) && { only }),
    ...(strictAutoReview && { isStrict: true }),
  };
}

/** Codex asks about a tool with an empty form. */
function toolPrompt(action: ActionOf<"tool">, request: ApprovalRequest): Prompt<ApprovalAnswer> {
  const mayLast = request.choices.some((choice) => choice.type === "accept" && choice.scope === "thread");
  return {
    method: "mcpServer/elicitation/request",
    params: {
      serverName: action.server ?? "tiro",
      mode: "form",
      message: `${request.summary}: ${request.reason}`,
      requestedSchema: NO_FORM,
      _meta: {
        codex_approval_kind: "mcp_tool_call",
        tool_title: action.tool,
        tool_params: action.arguments,
        persist: mayLast ? "session" : undefined,
      },
    },
    read: reader(Elicited, ({ action: verdict, _meta }) =>
      answerFor(
        verdict === "accept" && v.is(Lasting, _meta?.persist) ? "acceptForSession" : verdict,
        request,
      ),
    ),
  };
}
