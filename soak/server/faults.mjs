// What a server can do wrong. Each fault changes a plan: `{ reply, refusal, frames, close, ... }`.
// Only damage that a client can notice is done: no wire has a checksum for a changed letter.

const SLOW_DOWN = { code: "rate_limit_exceeded", message: "Please try again in 20ms." };
const BROKEN = { code: "server_error", message: "The server had an error." };

const refuse = (status, error, headers) => (plan) => {
  plan.refusal = { status, error, headers };
};

/** Leaves the response without its ending. */
const breakOff = (close, last) => (plan, random) => {
  const kept = plan.frames.slice(0, random.below(plan.bodyLength + 1));
  Object.assign(plan, { close, isUnended: true, frames: last ? [...kept, plan.wire.failure(last)] : kept });
};

const changeFrame = (change) => (plan, random) => {
  const index = random.below(plan.frames.findLastIndex((frame) => frame !== "[DONE]") + 1);
  plan.frames.splice(index, 1, ...change(plan.frames[index], random));
};

/** One value somewhere in `holder` gets another type. */
function withWrongType(holder, random) {
  const key = random.pick(Object.keys(holder));
  const value = holder[key];
  const goesDeeper = typeof value === "object" && Object.keys(value ?? {}).length > 0 && random.chance(0.8);
  const wrong = typeof value === "number" ? "seven" : 7;
  return Object.assign(structuredClone(holder), { [key]: goesDeeper ? withWrongType(value, random) : wrong });
}

function cutJson(frame, random) {
  const json = JSON.stringify(frame);
  const cut = 1 + random.below(json.length - 1);
  return [random.chance(0.5) ? json.slice(0, cut) : json.slice(cut)];
}

/** These change what the model says, before it is streamed. */
export const REPLY_FAULTS = {
  "repeat: a whole call"({ calls }, random) {
    if (calls.length > 0) calls.push(random.pick(calls));
  },
  "repeat: an earlier call's id"({ calls }, random, earlierCalls) {
    if (calls.length > 0) calls.at(-1).id = random.pick([...earlierCalls, calls[0]]).id;
  },
  "drop: at the output limit"(reply) {
    reply.isCut = true;
  },
};

const ON_EVERY_WIRE = {
  "drop: a reset": breakOff("reset"),
  "drop: a clean close": breakOff("end"),
  "drop: an error in the stream": breakOff("end", BROKEN),
  "drop: HTTP 503": refuse(503, BROKEN, { "retry-after": "0" }),
  "stall: in the stream": breakOff("stall"),
  "stall: before any answer"(plan) {
    Object.assign(plan, { frames: [], close: "stall", isUnended: true });
  },
  "throttle: HTTP 429": refuse(429, { message: "Too many requests." }, { "retry-after-ms": "20" }),
  "throttle: in the stream": breakOff("end", SLOW_DOWN),
  "repeat: an event": changeFrame((frame) => [frame, frame]),
  "garble: cut JSON": changeFrame(cutJson),
  "garble: bytes": changeFrame((frame) => [Buffer.from(`\xff\0\xc3${JSON.stringify(frame)}`, "latin1")]),
  "garble: a wrong type": changeFrame((frame, random) => [withWrongType(frame, random)]),
  "garble: deep nesting": changeFrame(() => [`{"error":${"[".repeat(20_000)}${"]".repeat(20_000)}}`]),
};

const OVER_HTTP = {
  "garble: no blank line between events"(plan, random) {
    plan.joinAt = random.below(plan.frames.length);
  },
  "garble: the name of an event's field"(plan, random) {
    plan.misspeltAt = random.below(plan.frames.length);
  },
  "garble: chunked framing": breakOff("badChunk"),
  "garble: cut into small pieces"(plan) {
    plan.pieceBytes = 7;
  },
};

const ON_RESPONSES = {
  "drop: one event": changeFrame(() => []),
  "garble: an item that is not the model's": changeFrame((frame, random) => {
    const item = random.pick([
      { type: "function_call_output", call_id: "call_stray", output: "stray" },
      { type: "message", role: "user", content: "stray" },
    ]);
    return [{ type: "response.output_item.done", item }, frame];
  }),
};

/** These end the turn, or take seconds. */
const RARE = {
  "throttle: a spent quota": refuse(429, { code: "insufficient_quota", message: "No credit is left." }),
  "throttle: for an hour": refuse(429, { message: "Too many requests." }, { "retry-after": "3600" }),
  "stall: keep-alives for ever": breakOff("keepAlive"),
};

export function streamFaults({ wire, isWebSocket }, random) {
  if (random.chance(0.03)) return RARE;
  return { ...ON_EVERY_WIRE, ...(!isWebSocket && OVER_HTTP), ...(wire === "responses" && ON_RESPONSES) };
}
