import { expect } from "vitest";
import { finish, say, streamItems } from "../support/scripted-model.mjs";

export const OPEN = 'sandbox_mode = "danger-full-access"';

/** A script step whose response says that the prompt held this many tokens. */
export const costing =
  (tokens, ...items) =>
  (_request, response) => {
    streamItems(response, items);
    finish(response, { usage: { input_tokens: tokens, output_tokens: 10, total_tokens: tokens + 10 } });
  };

export const asksForSummary = ({ body }) =>
  JSON.stringify(body.input.at(-1)).includes("replaced by a summary");

/** Plays `steps` in order, and answers each request for a summary with `summary`, apart from them. */
export function summarising(steps, summary = say("THE-SUMMARY")) {
  const left = [...steps];
  return (request) => (asksForSummary(request) ? summary : (left.shift() ?? say("done")));
}

export function expectEachCallAnswered(input) {
  const idsOf = (suffix) => input.filter(({ type }) => type?.endsWith(suffix)).map((item) => item.call_id);
  expect(idsOf("_call_output").sort()).toEqual(idsOf("_call").sort());
}

export function expectExtends(later, earlier) {
  expect(later.body.input.slice(0, earlier.body.input.length)).toEqual(earlier.body.input);
}
