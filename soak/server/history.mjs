// Reads a request's history as a strict server would, and throws if it is not valid.
import assert from "node:assert/strict";

function responsesSteps(input, mayRepeatIds) {
  const ids = input.flatMap((item) => item.id ?? []);
  assert.ok(mayRepeatIds || new Set(ids).size === ids.length, "an item's id is used twice");
  return input.map((item, index) => {
    if (item.type === "function_call") return { type: "call", id: item.call_id, json: item.arguments };
    if (item.type === "function_call_output") return { type: "result", id: item.call_id, text: item.output };
    if (item.type === "message")
      return { type: item.role, text: item.content.map((part) => part.text).join("") };
    assert.equal(item.type, "reasoning");
    const next = input.slice(index).find(({ type }) => type !== "reasoning");
    assert.ok(next?.type === "function_call" || next?.role === "assistant", "reasoning leads to nothing");
    return { type: "reasoning" };
  });
}

function chatSteps(messages) {
  return messages.flatMap(({ role, content, tool_calls = [], tool_call_id }) => {
    if (role === "tool") return [{ type: "result", id: tool_call_id, text: content }];
    const calls = tool_calls.map((call) => ({ type: "call", id: call.id, json: call.function.arguments }));
    return content || calls.length === 0 ? [{ type: role, text: content }, ...calls] : calls;
  });
}

function anthropicStep(role, block) {
  if (block.type === "tool_use") return { type: "call", id: block.id, json: JSON.stringify(block.input) };
  if (block.type === "tool_result") return { type: "result", id: block.tool_use_id, text: block.content };
  if (block.type === "text") return { type: role, text: block.text };
  assert.ok(block.signature, "thinking has no signature");
  return { type: "reasoning" };
}

function anthropicSteps(messages) {
  assert.equal(messages.at(-1).role, "user");
  return messages.flatMap(({ role, content }, index) => {
    assert.equal(role, index % 2 === 0 ? "user" : "assistant");
    return content.map((block) => anthropicStep(role, block));
  });
}

function stepsOf(wire, body, mayRepeatIds) {
  if (wire === "responses") return responsesSteps(body.input, mayRepeatIds);
  return wire === "chat" ? chatSteps(body.messages) : anthropicSteps(body.messages);
}

function answer(calls, { id, text }) {
  const call = calls.find((other) => other.id === id && other.result === undefined);
  assert.ok(call, `the result of ${id} answers no open call`);
  call.result = text;
}

/** The calls so far, each with its result. `mayRepeatIds` is for a history that the server itself holds. */
export function readHistory(wire, body, mayRepeatIds) {
  const calls = [];
  const requireAnswers = () =>
    assert.ok(
      calls.every((call) => "result" in call),
      "a call has no result",
    );
  for (const step of stepsOf(wire, body, mayRepeatIds)) {
    if (step.type === "call") {
      assert.ok(mayRepeatIds || calls.every(({ id }) => id !== step.id), `the id ${step.id} is used twice`);
      calls.push({ id: step.id, command: JSON.parse(step.json).cmd });
    } else if (step.type === "result") {
      answer(calls, step);
    } else if (step.type !== "reasoning") {
      assert.match(step.text, /\S/, "a message is empty");
      assert.doesNotMatch(step.text, /^stray/, "the server has spoken for the user");
      if (step.type !== "assistant") requireAnswers();
    }
  }
  requireAnswers();
  return calls;
}
