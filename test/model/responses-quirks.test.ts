import { describe, expect, test } from "vitest";
import { PLAIN_TRAITS } from "../../src/model/catalog/catalog.ts";
import { createWire } from "../../src/model/responses/wire.ts";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { finish, refuse, say, shell, streamItems } from "../support/scripted-model.mjs";
import { ask, attempt, PLAIN, requestWith, scripted } from "./support.ts";

const thought = (blob, fields = {}) => ({
  type: "reasoning",
  summary: [],
  encrypted_content: blob,
  ...fields,
});
const noticesOf = ({ events }) => events.filter((event) => event.type === "notice");
const blobsIn = (request) => request.body.input.flatMap((item) => item.encrypted_content ?? []);

function stepWith(reasoning) {
  const command = shell("ls");
  return [reasoning, command, outputFor(command, "ok")];
}

describe("reasoning", () => {
  test("is stamped with the model that made it", async () => {
    const { entries } = await attempt([thought("blob"), say("ok")]);
    expect(entries.map((entry) => entry.origin)).toEqual(["mock/gpt-5.5", undefined]);
  });

  test.each([
    [{ origin: "other/gpt-5.5" }],
    [{ origin: "mock/gpt-6-sol" }],
    [{ anthropic_block: "thinking" }],
    [{ chat_field: "reasoning_details" }],
  ])("from %j is not sent, nor the ids that are tied to it", async (source) => {
    const own = stepWith(thought("own", { origin: "mock/gpt-5.5" }));
    const history = [textMessage("user", "hi"), ...stepWith(thought("foreign", source)), ...own];
    const { request } = await attempt(say("ok"), {}, { history });
    const calls = request.body.input.filter((item) => item.type === "function_call");
    expect(blobsIn(request)).toEqual(["own"]);
    expect(calls.map((item) => item.id)).toEqual([undefined, own[1].id]);
    expect(request.text).not.toContain("origin");
  });

  const undecryptable = refuse(400, {
    code: "invalid_encrypted_content",
    message: "The encrypted content for item rs_1 could not be verified.",
  });

  test("that the server cannot decrypt is left out from then on, and newer reasoning is sent", async () => {
    const { model, requests } = await scripted([undecryptable]);
    const history = [textMessage("user", "hi"), ...stepWith(thought("old"))];
    const result = await ask(model, { history });
    await ask(model, { history: [...history, ...stepWith(thought("new"))] });
    expect(result.outcome).toBe("completed");
    expect(noticesOf(result)).toMatchObject([
      { ruling: { outcome: "downgraded", subject: "past reasoning" } },
    ]);
    expect(requests.map(blobsIn)).toEqual([["old"], [], ["new"]]);
  });

  test("is given up once, and a second refusal stands", async () => {
    const { model, requests } = await scripted(undecryptable);
    const { outcome } = await ask(model, {
      history: [textMessage("user", "hi"), ...stepWith(thought("old"))],
    });
    expect([outcome, requests.length]).toEqual(["rejected", 2]);
  });

  test("is no longer asked of a model that has none", async () => {
    const message = "Encrypted content is not supported with this model.";
    const { model, requests } = await scripted([refuse(400, { message, param: "include" })]);
    expect((await ask(model)).outcome).toBe("completed");
    expect(requests.map(({ body }) => body.include)).toEqual([["reasoning.encrypted_content"], undefined]);
  });
});

describe("the served model", () => {
  const servedAs = (model) => (_request, response) => {
    streamItems(response, [say("ok")]);
    finish(response, { model });
  };

  test("is reported once when it is another, with both names", async () => {
    const { model } = await scripted(servedAs("gpt-5.2"));
    const notices = [...noticesOf(await ask(model)), ...noticesOf(await ask(model))];
    expect(notices).toMatchObject([
      {
        ruling: { kind: "model", outcome: "rerouted", by: "server", subject: "gpt-5.2" },
        warning: 'Tiro asked for "gpt-5.5", and the server answered with "gpt-5.2".',
      },
    ]);
  });

  test.each([
    ["GPT-5.5", 0],
    ["gpt-5.5-2026-04-23", 0],
    ["openai/gpt-5.5-20260423", 0],
    ["us.openai.gpt-5.5", 0],
    ["openai/gpt-5.5:nitro", 0],
    ["\u001b[2Jgpt-4", 0],
    ["gpt-5.5-mini", 1],
    ["gpt-5", 1],
    ["gpt-5.55", 1],
  ])("%j for gpt-5.5 gives %i notices", async (name, count) => {
    expect(noticesOf(await attempt(servedAs(name)))).toHaveLength(count);
  });

  test("may be a file on a local server", async () => {
    expect(noticesOf(await attempt(servedAs("weights.gguf"), PLAIN))).toEqual([]);
  });
});

describe("a server with a chat template", () => {
  test("gets the images of tool results in a user message, after the last result", () => {
    const image = { type: "input_image", image_url: "data:image/png;base64,AAAA" };
    const [look, list] = [shell("look"), shell("ls")];
    const results = [outputFor(look, [{ type: "input_text", text: "a.png" }, image]), outputFor(list, "ok")];
    const provider = { id: "local", wireApi: "responses" };
    const wire = createWire({ ...PLAIN_TRAITS, acceptsImages: true, slug: "local-model", provider });
    const body = wire.encode(requestWith({ history: [look, list, ...results] }));
    expect(JSON.parse(Buffer.concat(body).toString()).input.slice(3)).toEqual([
      { type: "function_call_output", call_id: look.call_id, output: "a.png" },
      { type: "function_call_output", call_id: list.call_id, output: "ok" },
      { type: "message", role: "user", content: [image] },
    ]);
  });

  const XML = "<tool_call>\n<function=exec_command>\n</function>\n</tool_call>";
  const musing = (text) => ({ type: "reasoning", summary: [], content: [{ type: "reasoning_text", text }] });

  test.each([
    ["text", say(XML)],
    ["reasoning", musing(XML)],
  ])("is asked again for a call that it left in its %s", async (_place, item) => {
    const { outcome, error } = await attempt(item, PLAIN);
    expect(outcome).toBe("disconnected");
    expect(error.message).toContain("tool call written as plain text");
  });

  test("may write such markup beside a real call, as OpenAI may anywhere", async () => {
    expect((await attempt([say(XML), shell("ls")], PLAIN)).outcome).toBe("completed");
    expect((await attempt(say(XML))).outcome).toBe("completed");
  });
});
