// A reply is `{ thought, text, calls: [{ id, input }], isCut }`. Each wire streams it as `body`, then `ending`.

/** The second piece holds the whole command, so no repeated or lost piece can spell another one. */
function pieces(input) {
  const json = JSON.stringify(input);
  const cut = json.indexOf(":") + 1;
  return [json.slice(0, cut), json.slice(cut)];
}

function responsesItems({ id, thought, text, calls }) {
  const summary = [{ type: "summary_text", text: thought }];
  const content = [{ type: "output_text", text }];
  return [
    ...(thought ? [{ type: "reasoning", id: `rs_${id}`, summary, encrypted_content: `sealed-${id}` }] : []),
    ...(text ? [{ type: "message", id: `msg_${id}`, role: "assistant", content }] : []),
    ...calls.map((call) => ({
      type: "function_call",
      id: `fc_${call.id}`,
      call_id: call.id,
      name: "exec_command",
      arguments: JSON.stringify(call.input),
    })),
  ];
}

function responsesDeltas(item) {
  if (item.type === "message") return [{ type: "response.output_text.delta", delta: item.content[0].text }];
  if (item.type === "reasoning")
    return [{ type: "response.reasoning_summary_text.delta", delta: item.summary[0].text }];
  return [{ type: "response.function_call_arguments.delta", delta: item.arguments }];
}

const responses = {
  items: responsesItems,
  frames(reply) {
    const output = responsesItems(reply);
    const body = output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item },
      ...responsesDeltas(item),
      { type: "response.output_item.done", output_index, item },
    ]);
    const response = { id: `resp_${reply.id}`, output, usage: { input_tokens: 100, output_tokens: 10 } };
    const ending = reply.isCut
      ? { type: "response.incomplete", response: { incomplete_details: { reason: "max_output_tokens" } } }
      : { type: "response.completed", response };
    return { body: [{ type: "response.created", response: { id: response.id } }, ...body], ending: [ending] };
  },
  failure: (error) => ({ type: "response.failed", response: { error } }),
};

const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

const chat = {
  frames({ thought, text, calls, isCut }) {
    const fragments = calls.flatMap(({ id, input }, index) => [
      { index, id, function: { name: "exec_command", arguments: "" } },
      ...pieces(input).map((piece) => ({ index, function: { arguments: piece } })),
    ]);
    const deltas = [
      { role: "assistant" },
      ...(thought ? [{ reasoning_content: thought }] : []),
      ...(text ? [{ content: text }] : []),
      ...fragments.map((fragment) => ({ tool_calls: [fragment] })),
    ];
    const reason = calls.length > 0 ? "tool_calls" : "stop";
    const usage = { choices: [], usage: { prompt_tokens: 100, completion_tokens: 10 } };
    return {
      body: deltas.map((delta) => chunk(delta)),
      ending: [chunk({}, isCut ? "length" : reason), usage, "[DONE]"],
    };
  },
  failure: (error) => ({ error }),
};

function anthropicBlocks({ id, thought, text, calls }) {
  const thinking = [
    { type: "thinking", thinking: "" },
    { type: "thinking_delta", thinking: thought },
    { type: "signature_delta", signature: `signed-${id}` },
  ];
  const words = [
    { type: "text", text: "" },
    { type: "text_delta", text },
  ];
  const uses = calls.map((call) => [
    { type: "tool_use", id: call.id, name: "exec_command", input: {} },
    ...pieces(call.input).map((partial_json) => ({ type: "input_json_delta", partial_json })),
  ]);
  return [...(thought ? [thinking] : []), ...(text ? [words] : []), ...uses];
}

const anthropic = {
  frames(reply) {
    const body = anthropicBlocks(reply).flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]);
    const reason = reply.calls.length > 0 ? "tool_use" : "end_turn";
    const delta = { stop_reason: reply.isCut ? "max_tokens" : reason };
    return {
      body: [{ type: "message_start", message: { usage: { input_tokens: 100 } } }, ...body],
      ending: [{ type: "message_delta", delta, usage: { output_tokens: 10 } }, { type: "message_stop" }],
    };
  },
  failure: (error) => ({ type: "error", error }),
};

export const WIRES = { responses, chat, anthropic };
