import { basename } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { type Call, type Methods, method } from "./method.ts";

const roots = v.array(v.string());
const sessionId = v.string();

export const FILE_SEARCH_METHODS: Methods = {
  fuzzyFileSearch: method(v.object({ query: v.string(), roots }), async (params, call) => ({
    files: await search(params.query, params.roots, call),
  })),

  "fuzzyFileSearch/sessionStart": method(v.object({ sessionId, roots }), (params, { searches }) => {
    searches.set(params.sessionId, params.roots);
    return {};
  }),

  "fuzzyFileSearch/sessionUpdate": method(
    v.object({ sessionId, query: v.string() }),
    async (params, call) => {
      const searched = call.searches.get(params.sessionId);
      if (!searched) throw new TiroError(`There is no file search ${params.sessionId}. Start one first.`);
      const files = await search(params.query, searched, call);
      call.reply({});
      if (call.searches.get(params.sessionId) !== searched) return;
      call.connection.notify("fuzzyFileSearch/sessionUpdated", { ...params, files });
      call.connection.notify("fuzzyFileSearch/sessionCompleted", { sessionId: params.sessionId });
    },
  ),

  "fuzzyFileSearch/sessionStop": method(v.object({ sessionId }), (params, { searches }) => {
    searches.delete(params.sessionId);
    return {};
  }),
};

async function search(query: string, folders: readonly string[], { engine }: Call): Promise<object[]> {
  const matches = query === "" ? [] : await engine.request("searchFiles", { query, roots: folders });
  return matches.map((match) => ({
    ...match,
    match_type: "file",
    file_name: basename(match.path),
    score: Math.max(Math.round(match.score * 1000), 0),
  }));
}
