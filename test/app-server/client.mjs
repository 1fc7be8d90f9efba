// A JSON-RPC client that records all that it hears. The tests, the benchmark and the schema check share it.
import { spawn } from "node:child_process";

export const text = (words) => [{ type: "text", text: words }];

export class RpcClient {
  /** Everything from the server, in order. */
  messages = [];
  /** The method of each request that was sent, by its id. */
  methods = new Map();
  #send;
  #extra;
  #waiting = new Map();
  #watchers = new Set();
  #taken = new Set();

  constructor(send, extra = {}) {
    this.#send = send;
    this.#extra = extra;
  }

  receive(line) {
    const message = JSON.parse(line);
    this.messages.push(message);
    if (!message.method) this.#waiting.get(message.id)?.(message);
    for (const watcher of this.#watchers) watcher(message);
  }

  /** Reads a message from each line of `stream`. */
  readLines(stream) {
    let rest = "";
    stream.setEncoding("utf8").on("data", (chunk) => {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop();
      for (const line of lines) this.receive(line);
    });
  }

  send(message) {
    this.#send(JSON.stringify({ ...this.#extra, ...message }));
  }

  /** Resolves with the whole response. */
  ask(method, params) {
    const id = this.methods.size + 1;
    this.methods.set(id, method);
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      this.send({ id, method, params });
    });
  }

  async call(method, params = {}) {
    const { result, error } = await this.ask(method, params);
    if (error) throw Object.assign(new Error(`${method}: ${error.message}`), { code: error.code });
    return result;
  }

  async initialize(capabilities = { experimentalApi: true }) {
    await this.call("initialize", { clientInfo: { name: "test", version: "1" }, capabilities });
    return this;
  }

  watch(watcher) {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** The first message of that method, past or future, that no earlier call has returned. */
  next(method, fits = () => true) {
    return new Promise((resolve) => {
      const take = (message) => {
        if (message.method !== method || this.#taken.has(message) || !fits(message.params)) return false;
        this.#taken.add(message);
        stop();
        resolve(message);
        return true;
      };
      const stop = this.watch(take);
      this.messages.some(take);
    });
  }

  heard(method) {
    return this.messages.filter((message) => message.method === method).map(({ params }) => params);
  }

  async answer(method, result) {
    const request = await this.next(method);
    this.send({ id: request.id, result });
    return request.params;
  }

  async startThread(params = {}) {
    return (await this.call("thread/start", params)).thread.id;
  }

  async startTurn(threadId, words = "go", params = {}) {
    return (await this.call("turn/start", { threadId, input: text(words), ...params })).turn.id;
  }

  async ended(turnId) {
    return (await this.next("turn/completed", ({ turn }) => turn.id === turnId)).params.turn;
  }

  async turn(threadId, words, params) {
    return this.ended(await this.startTurn(threadId, words, params));
  }
}

/** Starts a program in the world, with a client on its standard streams. */
export function spawnClient(world, program, args, { env, extra } = {}) {
  const child = spawn(program, args, { cwd: world.cwd, env: { ...world.env, ...env } });
  world.defer(() => child.kill("SIGKILL"));
  const client = new RpcClient((line) => child.stdin.write(`${line}\n`), extra);
  client.readLines(child.stdout);
  child.stdin.on("error", () => {});
  child.stderr.resume();
  const exited = new Promise((resolve) => child.on("close", resolve));
  return Object.assign(client, { child, exited });
}

export function spawnServer(world) {
  return spawnClient(world, world.agent, ["app-server"]).initialize();
}
