// The globals of a cell. This function's source text runs inside the isolate, so it may use nothing around it.
import type { Rejections } from "./rejections.ts";

export type GuestRequest =
  | { type: "text" | "notify"; text: string }
  | { type: "image" | "audio"; url: string }
  | { type: "call"; id: number; name: string; isText: boolean; input: string }
  | { type: "store"; key: string; json: string }
  | { type: "load"; key: string }
  | { type: "setTimer"; id: number; ms: number }
  | { type: "clearTimer"; id: number }
  | { type: "yield" }
  | { type: "exit" };

interface Guest {
  /** Takes the JSON of each tool's name and description. */
  offerTools(json: string): void;
  /** Settles a call, or fires a timer. */
  resume(id: number, isError: boolean, json: string): void;
  /** What was thrown, in words, as a JSON string. */
  describe(thrown: unknown): string;
  /** The first few rejections that nothing has handled, in words, as a JSON list. */
  unhandled(): string;
}

type Fields = Record<string, unknown>;

export function installGlobals(
  host: (request: string) => string | undefined,
  rejections: Rejections,
  maxPendingCalls: number,
): Guest {
  const { parse, stringify } = JSON;
  const send = (request: GuestRequest): string | undefined => host(stringify(request));
  const waiting = new Map<number, (isError: boolean, value: unknown) => void>();
  const queuedCalls: (() => void)[] = [];
  let pendingCalls = 0;
  let lastId = 0;

  async function callTool(name: string, argument: unknown): Promise<unknown> {
    const isText = typeof argument === "string";
    const input = isText ? argument : stringify(argument ?? {});
    if (pendingCalls < maxPendingCalls) pendingCalls++;
    else await new Promise<void>((start) => queuedCalls.push(start));
    try {
      return await new Promise((resolve, reject) => {
        const id = ++lastId;
        send({ type: "call", id, name, isText, input });
        waiting.set(id, (isError, value) => (isError ? reject(value) : resolve(value)));
      });
    } finally {
      const startNext = queuedCalls.shift();
      if (startNext) startNext();
      else pendingCalls--;
    }
  }

  function asText(value: unknown): string {
    if (typeof value !== "object" || value instanceof Error) return String(value);
    return stringify(value, (_key, inner) => (inner instanceof Error ? String(inner) : inner));
  }

  function text(value: unknown): void {
    send({ type: "text", text: asText(value) });
  }

  function media(type: "image" | "audio", source: string | Fields): void {
    if (typeof source === "string") send({ type, url: source });
    else
      send({ type, url: String(source[`${type}_url`] ?? `data:${source.mimeType};base64,${source.data}`) });
  }

  async function* asSettled(promises: Iterable<unknown>): AsyncGenerator<Fields> {
    const entries = promises instanceof Map ? [...promises] : [...[...promises].entries()];
    const arrivals: ((result: Fields) => void)[] = [];
    const inOrder = entries.map(() => new Promise<Fields>((arrive) => arrivals.push(arrive)));
    for (const [index, promise] of entries) {
      Promise.resolve(promise).then(
        (value) => arrivals.shift()?.({ index, status: "fulfilled", value }),
        (reason) => arrivals.shift()?.({ index, status: "rejected", reason }),
      );
    }
    for (const result of inOrder) yield await result;
  }

  Object.assign(globalThis, {
    text,
    notify: (value: unknown) => void send({ type: "notify", text: asText(value) }),
    image: (source: string | Fields) => media("image", source),
    audio: (source: string | Fields) => media("audio", source),
    generatedImage(result: Fields) {
      media("image", result);
      if (result.output_hint) text(result.output_hint);
    },
    content(block: Fields) {
      if (block.type === "image" || block.type === "audio") media(block.type, block);
      else text(block.type === "text" ? block.text : block);
    },
    store(key: unknown, value: unknown) {
      const json = stringify(value);
      if (json === undefined) throw new TypeError(`Cannot store "${key}": the value has no JSON form.`);
      send({ type: "store", key: String(key), json });
    },
    load(key: unknown) {
      const json = send({ type: "load", key: String(key) });
      return json === undefined ? undefined : parse(json);
    },
    setTimeout(callback: (...values: unknown[]) => void, ms: unknown, ...values: unknown[]) {
      const id = ++lastId;
      send({ type: "setTimer", id, ms: Math.min(Math.max(Number(ms) || 0, 0), 2 ** 31 - 1) });
      waiting.set(id, () => callback(...values));
      return id;
    },
    clearTimeout(id: unknown) {
      if (typeof id === "number" && send({ type: "clearTimer", id })) waiting.delete(id);
    },
    yield_control: () => void send({ type: "yield" }),
    exit: () => void send({ type: "exit" }),
    as_settled: asSettled,
    async stream_settled(promises: Iterable<unknown>, onSettled: (result: Fields) => unknown) {
      for await (const result of asSettled(promises)) await onSettled(result);
    },
  });

  function inWords(thrown: unknown): string {
    if (!(thrown instanceof Error)) return typeof thrown === "object" ? stringify(thrown) : String(thrown);
    const frames = String(thrown.stack).split("\n");
    return [String(thrown), ...frames.filter((at) => at.includes("cell.mjs")).slice(0, 5)].join("\n");
  }

  return {
    offerTools(json) {
      const list: { name: string }[] = parse(json);
      const methods = list.map(({ name }) => [
        name,
        (input: unknown) => rejections.watch(callTool(name, input)),
      ]);
      Object.assign(globalThis, { tools: Object.fromEntries(methods), ALL_TOOLS: list });
    },
    resume(id, isError, json) {
      const settle = waiting.get(id);
      waiting.delete(id);
      settle?.(isError, parse(json));
    },
    describe: (thrown) => stringify(inWords(thrown)),
    unhandled: () => stringify(rejections.unhandled().slice(0, 5).map(inWords)),
  };
}
