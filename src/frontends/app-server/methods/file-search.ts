import { basename } from "node:path";
import * as v from "valibot";
import { type Methods, method } from "./method.ts";

export const FILE_SEARCH_METHODS: Methods = {
  fuzzyFileSearch: method(
    v.object({ query: v.string(), roots: v.array(v.string()) }),
    async (params, { engine }) => {
      const matches = params.query === "" ? [] : await engine.request("searchFiles", params);
      const files = matches.map((match) => ({
        ...match,
        match_type: "file",
        file_name: basename(match.path),
        score: Math.max(Math.round(match.score * 1000), 0),
      }));
      return { files };
    },
  ),
};
