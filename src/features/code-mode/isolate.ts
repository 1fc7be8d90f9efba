import type { QuickJSContext, QuickJSHandle, QuickJSWASMModule } from "quickjs-emscripten-core";
import * as v from "valibot";
import { parseJson } from "../../model/json.ts";
import type { CellHost } from "./cell-host.ts";
import { installGlobals } from "./globals.ts";
import type { CellEnd, WorkerSetup } from "./messages.ts";
import { trackRejections } from "./rejections.ts";

const JOBS_AT_A_TIME = 100;
const STUCK = "The cell awaits a promise that nothing can settle.";

/** A fresh QuickJS runtime, made ready ahead of the one cell that it runs. */
export class Isolate {
  readonly #context: QuickJSContext;
  readonly #guest: QuickJSHandle;
  #host: CellHost | undefined;
  #module: QuickJSHandle | undefined;

  constructor(quickjs: QuickJSWASMModule, { limits }: WorkerSetup) {
    const context = quickjs.newContext();
    this.#context = context;
    context.runtime.setMaxStackSize(limits.stackBytes);
    // A cell that has ended can catch the error which says so, but it cannot catch this.
    context.runtime.setInterruptHandler(() => this.#host?.end !== undefined);

    const host = context.newFunction("host", (request) => {
      const answer = this.#host?.handle(context.getString(request));
      return answer === undefined ? undefined : context.newString(answer);
    });
    const source = `(host) => (${installGlobals})(host, (${trackRejections})(), ${limits.pendingCalls})`;
    const install = context.unwrapResult(
      context.evalCode(source, "globals.js", { type: "global", strict: true }),
    );
    this.#guest = context.unwrapResult(context.callFunction(install, context.undefined, host));
    install.dispose();
    host.dispose();
  }

  /** Like `resume`, runs until the cell has to wait, and gives its end if it has come to that. */
  start(source: string, tools: string, host: CellHost): CellEnd | undefined {
    this.#host = host;
    this.#context.newString(tools).consume((json) => this.#ask("offerTools", json));
    const result = this.#context.evalCode(source, "cell.mjs", { type: "module" });
    if (result.error) return this.#failure(result.error);
    this.#module = result.value;
    return this.#runJobs();
  }

  resume(id: number, isError: boolean, json: string): CellEnd | undefined {
    const context = this.#context;
    const values = [context.newNumber(id), isError ? context.true : context.false, context.newString(json)];
    const result = context.callMethod(this.#guest, "resume", values);
    for (const value of values) value.dispose();
    if (result.error) return this.#failure(result.error);
    result.dispose();
    return this.#runJobs();
  }

  dispose(): void {
    this.#module?.dispose();
    this.#guest.dispose();
    this.#context.dispose();
  }

  #runJobs(): CellEnd | undefined {
    const { runtime } = this.#context;
    while (!this.#host?.end && runtime.hasPendingJob()) {
      const result = runtime.executePendingJobs(JOBS_AT_A_TIME);
      if (result.error) return this.#failure(result.error);
    }
    if (this.#host?.end || !this.#module) return this.#host?.end;

    const state = this.#context.getPromiseState(this.#module);
    if (state.type === "rejected") return this.#failure(state.error);
    if (state.type === "pending")
      return this.#host?.isWaiting ? undefined : { status: "failed", error: STUCK };
    if (!state.notAPromise) state.value.dispose();
    const rejections = parseJson(this.#ask("unhandled"));
    return { status: "completed", rejections: v.is(v.array(v.string()), rejections) ? rejections : [] };
  }

  #failure(thrown: QuickJSHandle): CellEnd {
    const end = this.#host?.end ?? { status: "failed", error: this.#describe(thrown) };
    thrown.dispose();
    return end;
  }

  #describe(thrown: QuickJSHandle): string {
    const json = this.#ask("describe", thrown);
    return json.startsWith('"') ? JSON.parse(json) : "The cell threw a value that cannot be shown.";
  }

  /** Empty if the method throws, as a cell can make it. */
  #ask(method: string, ...values: QuickJSHandle[]): string {
    const result = this.#context.callMethod(this.#guest, method, values);
    const text = result.error ? "" : this.#context.getString(result.value);
    result.dispose();
    return text;
  }
}
