// Reads what a thread's stored log says of it. The log may still be growing.

function payloadsOf(world, type) {
  const lines = world.rollouts().flatMap((path) => world.read(path).split("\n").slice(0, -1).map(JSON.parse));
  return lines.filter((line) => line.type === type).map((line) => line.payload);
}

/** The tokens of each step that got an answer. */
export function stepUsages(world) {
  return payloadsOf(world, "event_msg")
    .filter((event) => event.type === "token_count")
    .map((event) => event.info.last_token_usage);
}

/** Every call, with its `result` if it has one. */
export function storedCalls(world) {
  const entries = payloadsOf(world, "response_item").filter((entry) => entry.call_id);
  const results = entries.filter((entry) => entry.type.endsWith("_output"));
  return entries
    .filter((entry) => !results.includes(entry))
    .map(({ call_id: id, name, arguments: json, input }) => {
      const output = results.find((result) => result.call_id === id)?.output;
      const result = Array.isArray(output) ? output.map((part) => part.text ?? "").join("") : output;
      return { id, name, input: json ?? input, result };
    });
}

/** Whether a call's result is the last thing in the history, so that another step would follow. */
export function endsWithResult(world) {
  return payloadsOf(world, "response_item").at(-1)?.type.endsWith("_output") ?? false;
}
