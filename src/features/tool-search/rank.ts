// BM25 over what each tool says of itself.
import MiniSearch from "minisearch";
import { isTable } from "../../config/toml.ts";
import type { FunctionSpec } from "../../model/model.ts";

const BOOSTS = { name: 3, namespace: 2, description: 1, parameters: 0.5 };
const SHORTEST_PREFIX = 4;

/** The tools that match, best first. One that the query names comes before all others. */
export function rank(specs: readonly FunctionSpec[], query: string): FunctionSpec[] {
  const index = new MiniSearch({ fields: Object.keys(BOOSTS), tokenize: wordsIn, processTerm: stemOf });
  index.addAll(
    specs.map(({ name, namespace, description, parameters }, id) => ({
      id,
      name,
      namespace: namespace?.name.replace(/^mcp__/, ""),
      description,
      parameters: parameterText(parameters),
    })),
  );
  const hits = index.search(query, { boost: BOOSTS, prefix: (term) => term.length >= SHORTEST_PREFIX });
  const asName = query.trim().replace(/\W/g, "_");
  const named = specs.filter(
    ({ name, namespace }) => asName === name || asName === `${namespace?.name}__${name}`,
  );
  return [...new Set([...named, ...hits.flatMap(({ id }) => specs[id] ?? [])])];
}

/** Splits `snake_case` and `camelCase` too. Chinese and Japanese have no spaces, so each character is a word. */
function wordsIn(text: string): string[] {
  const spaced = text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ");
  const whole = text.match(/\p{L}*\p{Ll}\p{Lu}\p{L}*/gu) ?? [];
  return [...(spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []), ...whole];
}

/** Only plurals are folded. Matching by prefix covers most other endings. */
function stemOf(word: string): string {
  return word
    .toLowerCase()
    .replace(/(?<=..)ies$/, "y")
    .replace(/(?<=ch|sh|ss|x)es$|(?<=..[^s])s$/, "");
}

function parameterText(schema: unknown): string {
  if (!isTable(schema)) return "";
  const members = Object.entries(isTable(schema.properties) ? schema.properties : {});
  const description = typeof schema.description === "string" ? schema.description : "";
  return [
    description,
    parameterText(schema.items),
    ...members.map(([name, inner]) => `${name} ${parameterText(inner)}`),
  ].join(" ");
}
