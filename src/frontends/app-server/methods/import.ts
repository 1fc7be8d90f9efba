// Importing Claude Code's setup.
import * as v from "valibot";
import { describeError } from "../../../base/errors.ts";
import { uuidV7 } from "../../../base/ids.ts";
import type { ImportEntry, ImportKind, ImportOutcome } from "../../../protocol/extensions/import.ts";
import { absolutePath, type Call, type Methods, maybeCount, maybeFlag, maybeText, method } from "./method.ts";

/** Codex's name for each kind, and the list in `details` that names its entries. */
const TYPES: Readonly<Record<ImportKind, { readonly itemType: string; readonly list?: string }>> = {
  settings: { itemType: "CONFIG" },
  server: { itemType: "MCP_SERVER_CONFIG", list: "mcpServers" },
  hook: { itemType: "HOOKS", list: "hooks" },
  command: { itemType: "COMMANDS", list: "commands" },
  agent: { itemType: "SUBAGENTS", list: "subagents" },
  instructions: { itemType: "AGENTS_MD" },
  conversation: { itemType: "SESSIONS", list: "sessions" },
};
const NO_DETAILS = {
  plugins: [],
  skills: [],
  sessions: [],
  mcpServers: [],
  hooks: [],
  subagents: [],
  commands: [],
};
/** A client may have detected further back than the default. */
const ANY_AGE = { maxAgeDays: 36_500, maxConversations: 1000 };

const ItemType = v.picklist([
  ...Object.values(TYPES).map(({ itemType }) => itemType),
  "SKILLS",
  "PLUGINS",
  "MEMORY",
]);
const Named = v.array(v.object({ name: maybeText, path: maybeText }));
const Item = v.object({
  itemType: ItemType,
  cwd: v.nullish(v.union([v.literal(""), absolutePath])),
  details: v.nullish(v.record(v.string(), v.unknown())),
});
const Reported = v.array(
  v.object({
    itemType: ItemType,
    cwd: maybeText,
    source: maybeText,
    target: maybeText,
    title: maybeText,
    message: maybeText,
  }),
);

const DetectParams = v.object({
  includeHome: maybeFlag,
  cwds: v.nullish(v.array(absolutePath)),
  maxSessionAgeDays: maybeCount,
  maxSessions: maybeCount,
  migrationSource: maybeText,
});
const ImportParams = v.object({ migrationItems: v.array(Item), providerId: maybeText });
const RecordParams = v.object({
  providerId: v.string(),
  itemTypeResults: v.array(v.object({ successes: Reported, failures: Reported })),
});

export const IMPORT_METHODS: Methods = {
  "externalAgentConfig/detect": method(DetectParams, async (params, call) => {
    // Codex takes any other source for Claude Code.
    const entries = params.migrationSource === "cursor" ? [] : await detect(params, call);
    const groups = new Map<string, [ImportEntry, ...ImportEntry[]]>();
    for (const entry of entries) {
      const key = `${entry.kind} ${entry.project}`;
      groups.set(key, [...(groups.get(key) ?? []), entry] as [ImportEntry]);
    }
    return { items: [...groups.values()].map(itemOf), connectors: [] };
  }),

  "externalAgentConfig/import": method(ImportParams, async ({ migrationItems, providerId }, call) => {
    const importId = uuidV7();
    call.reply({ importId });
    const outcomes: ImportOutcome[] = [];
    for (const item of migrationItems) {
      const own = await importItem(item, call).catch((error: unknown) => [
        failure(item, describeError(error)),
      ]);
      outcomes.push(...own);
      call.connection.notify("externalAgentConfig/import/progress", {
        importId,
        itemTypeResults: byType(own),
      });
    }
    const recorded = call.engine.request("recordImport", {
      id: importId,
      provider: providerId ?? null,
      outcomes,
    });
    await recorded.catch((error: unknown) =>
      call.connection.notify("warning", { threadId: null, message: describeError(error) }),
    );
    call.connection.notify("externalAgentConfig/import/completed", {
      importId,
      itemTypeResults: byType(outcomes),
    });
  }),

  "externalAgentConfig/import/recordHistory": method(RecordParams, async (params, { engine }) => {
    const outcomes = params.itemTypeResults.flatMap(({ successes, failures }) => [
      ...successes.map((each) => outcomeOf(each, null)),
      ...failures.map((each) => outcomeOf(each, each.message ?? "")),
    ]);
    const id = uuidV7();
    await engine.request("recordImport", { id, provider: params.providerId, outcomes });
    return { importId: id };
  }),

  "externalAgentConfig/import/readHistories": async (_params, { engine }) => {
    const data = (await engine.request("listImports", {})).map(({ id, provider, at, outcomes }) => ({
      importId: id,
      providerId: provider,
      completedAtMs: at,
      ...results(outcomes),
    }));
    return { data, connectors: [] };
  },
};

async function detect(
  params: v.InferOutput<typeof DetectParams>,
  { engine, config }: Call,
): Promise<ImportEntry[]> {
  const limits = {
    maxAgeDays: params.maxSessionAgeDays ?? undefined,
    maxConversations: params.maxSessions ?? undefined,
  };
  const home = params.includeHome ? (await engine.request("planImport", { config, ...limits })).entries : [];
  const found = home.filter(({ project }) => project === null);
  for (const cwd of params.cwds ?? []) {
    const { entries } = await engine.request("planImport", {
      config: { ...config, cwd },
      maxConversations: 0,
    });
    const known = new Set(found.map(({ project }) => project)).add(null);
    found.push(...entries.filter(({ project }) => !known.has(project)));
  }
  return found;
}

function itemOf(entries: readonly [ImportEntry, ...ImportEntry[]]): object {
  const [{ kind, project, source, target }] = entries;
  const { itemType, list } = TYPES[kind];
  const names = entries.map(({ name, cwd, detail }) => (cwd ? { path: name, cwd, title: detail } : { name }));
  const more = entries.length > 1 ? `, and ${entries.length - 1} more` : "";
  const description = `Import from ${source} to ${target}${more}`;
  return { itemType, description, cwd: project, details: list ? { ...NO_DETAILS, [list]: names } : null };
}

async function importItem(
  item: v.InferOutput<typeof Item>,
  { engine, config }: Call,
): Promise<ImportOutcome[]> {
  const limits = item.itemType === "SESSIONS" ? ANY_AGE : { maxConversations: 0 };
  const scope = { config: { ...config, cwd: item.cwd || config.cwd }, ...limits };
  const { entries } = await engine.request("planImport", scope);
  const choices = entries.filter(({ kind, project, name }) => {
    const { itemType, list } = TYPES[kind];
    const wanted = list && item.details?.[list];
    const isNamed =
      !wanted || (v.is(Named, wanted) && wanted.some((each) => (each.name ?? each.path) === name));
    return itemType === item.itemType && !project === !item.cwd && isNamed;
  });
  if (choices.length === 0)
    return [failure(item, "There is nothing of this kind that Tiro lacks and can import.")];
  return engine.request("runImport", { ...scope, choices });
}

function failure({ itemType, cwd }: v.InferOutput<typeof Item>, error: string): ImportOutcome {
  return outcomeOf({ itemType, cwd }, error);
}

function outcomeOf(reported: v.InferOutput<typeof Reported>[number], error: string | null): ImportOutcome {
  const { itemType: kind, cwd, source = null, target = null, title = null } = reported;
  return { kind, project: cwd || null, source, target, title, error };
}

/** What a client has recorded keeps Codex's name. */
function typeOf({ kind }: ImportOutcome): string {
  return Object.hasOwn(TYPES, kind) ? TYPES[kind as ImportKind].itemType : kind;
}

function byType(outcomes: readonly ImportOutcome[]): object[] {
  return [...new Set(outcomes.map(typeOf))].map((itemType) => ({
    itemType,
    ...results(outcomes.filter((outcome) => typeOf(outcome) === itemType)),
  }));
}

function results(outcomes: readonly ImportOutcome[]): { successes: object[]; failures: object[] } {
  const [successes, failures]: [object[], object[]] = [[], []];
  for (const outcome of outcomes) {
    const { project: cwd, source, target, title, error: message } = outcome;
    const about = { itemType: typeOf(outcome), cwd, source };
    if (message === null) successes.push({ ...about, target, title });
    else failures.push({ ...about, message, errorType: null, subErrorType: null, failureStage: "import" });
  }
  return { successes, failures };
}
