import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import { redactorFor } from "../../base/redact.ts";
import { userFolder } from "../../config/homes.ts";
import type { RequestContext } from "../../engine/host.ts";
import type { ImportChoice, ImportOutcome, ImportRequests } from "../../protocol/extensions/import.ts";
import { ConfigRequestSchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import { findConversations } from "./conversations.ts";
import { type Offer, Place } from "./place.ts";
import { findAgents, findCommands, findInstructions } from "./prompts.ts";
import { addRecord, Recorded, readRecords } from "./records.ts";
import { findServers } from "./servers.ts";
import { findSettings } from "./settings.ts";

const count = v.optional(v.pipe(v.number(), v.minValue(0)));
const Scope = v.object({ config: ConfigRequestSchema, maxAgeDays: count, maxConversations: count });
const Choice = v.object({
  kind: v.picklist(["settings", "server", "hook", "command", "agent", "instructions", "conversation"]),
  project: v.nullable(v.string()),
  name: v.string(),
  digest: v.optional(v.string()),
});

export const importHandlers: Handlers<ImportRequests, RequestContext> = {
  planImport: {
    params: Scope,
    run(scope, context) {
      const places = survey(scope, context);
      const redact = redactorFor({ env: context.env, tables: [], homes: [] });
      const entries = places.flatMap(({ offers }) => offers.map(({ entry }) => entry));
      return {
        entries: entries.map((entry) => ({ ...entry, detail: redact(entry.detail) })),
        notes: [...new Set(places.flatMap(({ notes }) => [...notes]))],
      };
    },
  },
  runImport: {
    params: v.object({ ...Scope.entries, choices: v.array(Choice) }),
    async run({ choices, ...scope }, context) {
      const offers = survey(scope, context).flatMap((place) => place.offers);
      const outcomes: ImportOutcome[] = [];
      for (const choice of choices) outcomes.push(await take(choice, offers));
      return outcomes;
    },
  },
  recordImport: {
    params: Recorded,
    run(record, { homes }) {
      addRecord(homes.tiro, { ...record, at: Date.now() });
      return null;
    },
  },
  listImports: { params: v.object({}), run: (_params, { homes }) => readRecords(homes.tiro) },
};

function survey(scope: v.InferOutput<typeof Scope>, { readConfig, env }: RequestContext): Place[] {
  const { maxAgeDays = 30, maxConversations = 50 } = scope;
  const config = readConfig(scope.config);
  const { root, trust } = config.project;
  const hasProject = trust !== "untrusted" && root !== realPath(userFolder(env));
  const places = [null, ...(hasProject ? [root] : [])].map((project) => new Place(config, project));
  const conversations = (place: Place): void => findConversations(place, maxAgeDays, maxConversations);
  for (const place of places)
    for (const find of [findInstructions, findSettings, findServers, findCommands, findAgents, conversations])
      place.attempt(`Part of ${place.from}`, () => find(place));
  return places;
}

async function take({ kind, project, name, digest }: ImportChoice, offers: Offer[]): Promise<ImportOutcome> {
  const about = { kind, project, source: name };
  const index = offers.findIndex(
    ({ entry }) => entry.kind === kind && entry.project === project && entry.name === name,
  );
  const [offer] = index < 0 ? [] : offers.splice(index, 1);
  try {
    if (!offer) throw new TiroError("It is gone, or Tiro already has it.");
    if (digest && digest !== offer.entry.digest) throw new TiroError("It has changed since it was shown.");
    const threadId = await offer.write();
    return {
      ...about,
      target: threadId ?? offer.entry.target,
      title: threadId ? offer.entry.detail : null,
      error: null,
    };
  } catch (error) {
    return { ...about, target: null, title: null, error: describeError(error) };
  }
}
