// Reads tool calls and results from recorded traffic, without Tiro's own adapters, which are under test.
import { createParser } from "eventsource-parser";

function eventsOf(reply) {
  const events = [];
  const parser = createParser({
    onEvent: ({ data }) => data.startsWith("{") && events.push(JSON.parse(data)),
  });
  parser.feed(reply.toString());
  return events;
}

function textOf(content) {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
}

const responses = {
  callsIn(reply) {
    return eventsOf(reply)
      .filter((event) => event.type === "response.output_item.done" && event.item.call_id)
      .map(({ item }) => ({ id: item.call_id, name: item.name, input: item.arguments ?? item.input }));
  },

  resultsIn(request) {
    return JSON.parse(request)
      .input.filter((item) => item.type?.endsWith("_call_output"))
      .map((item) => ({ id: item.call_id, text: textOf(item.output) }));
  },
};

const chat = {
  callsIn(reply) {
    const calls = [];
    for (const delta of eventsOf(reply).flatMap((event) => event.choices?.[0]?.delta?.tool_calls ?? [])) {
      const opensCall = calls.length === 0 || (delta.id && delta.id !== calls.at(-1).id);
      if (opensCall) calls.push({ id: delta.id, name: "", input: "" });
      calls.at(-1).name ||= delta.function?.name ?? "";
      calls.at(-1).input += delta.function?.arguments ?? "";
    }
    return calls;
  },

  resultsIn(request) {
    return JSON.parse(request)
      .messages.filter((message) => message.role === "tool")
      .map((message) => ({ id: message.tool_call_id, text: textOf(message.content) }));
  },
};

const anthropic = {
  callsIn(reply) {
    const calls = new Map();
    for (const { index, content_block: block, delta } of eventsOf(reply)) {
      if (block?.type === "tool_use") calls.set(index, { id: block.id, name: block.name, input: "" });
      if (delta?.type === "input_json_delta" && calls.has(index))
        calls.get(index).input += delta.partial_json;
    }
    return [...calls.values()];
  },

  resultsIn(request) {
    return JSON.parse(request)
      .messages.flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => ({ id: block.tool_use_id, text: textOf(block.content ?? "") }));
  },
};

export const wires = { responses, chat, anthropic };

/** Every call that the model made, with the `result` that its server accepted in the next step, if any. */
export function toolCallsOf(steps, wireName) {
  const wire = wires[wireName];
  return steps.flatMap((step, index) => {
    const next = steps[index + 1];
    const results = next?.status === 200 ? wire.resultsIn(next.request) : [];
    const resultOf = (call) => results.findLast(({ id }) => id === call.id)?.text;
    return wire.callsIn(step.reply).map((call) => ({ ...call, result: resultOf(call) }));
  });
}
