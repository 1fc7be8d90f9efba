// A worker thread that runs cells, one after another, each in a fresh isolate.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSWASMModule } from "quickjs-emscripten-core";
import { describeError } from "../../base/errors.ts";
import { CellHost } from "./cell-host.ts";
import { Isolate } from "./isolate.ts";
import { MIB } from "./limits.ts";
import { type CellEnd, type FromWorker, overLimit, type ToWorker, type WorkerSetup } from "./messages.ts";

const PAGE_BYTES = 65_536;
const INITIAL_BYTES = 16 * MIB;
// WebAssembly memory never shrinks, so a worker that has grown past this is not kept.
const KEPT_BYTES = 32 * MIB;

/** The engine's whole heap. Its maximum is the cell's limit, whatever the engine itself counts. */
class Heap extends WebAssembly.Memory {
  hasRunOut = false;

  override grow(pages: number): number {
    this.hasRunOut = true;
    const before = super.grow(pages);
    this.hasRunOut = false;
    return before;
  }
}

class CellRunner {
  readonly #port: MessagePort;
  readonly #setup: WorkerSetup;
  readonly #quickjs: QuickJSWASMModule;
  readonly #heap: Heap;
  #isolate: Isolate;
  #host: CellHost | undefined;

  constructor(port: MessagePort, setup: WorkerSetup, quickjs: QuickJSWASMModule, heap: Heap) {
    this.#port = port;
    this.#setup = setup;
    this.#quickjs = quickjs;
    this.#heap = heap;
    this.#isolate = new Isolate(quickjs, setup);
  }

  receive(message: ToWorker): void {
    if (message.type === "result") {
      this.#host?.callSettled();
      this.#advance(() => this.#isolate.resume(message.id, message.isError, message.json));
      return;
    }
    const host = new CellHost({
      limits: this.#setup.limits,
      stored: message.stored,
      post: (output) => this.#post(output),
      onTimer: (id) => this.#advance(() => this.#isolate.resume(id, false, "null")),
    });
    this.#host = host;
    this.#advance(() => this.#isolate.start(message.source, message.tools, host));
  }

  #advance(run: () => CellEnd | undefined): void {
    const host = this.#host;
    // A result can cross the end of its cell on the way here.
    if (!host) return;
    let end: CellEnd | undefined;
    let isIntact = true;
    try {
      end = run();
    } catch (error) {
      end = { status: "failed", error: `The JavaScript engine gave up: ${describeError(error)}` };
      isIntact = false;
    }
    if (end) this.#finish(host, end, isIntact);
  }

  #finish(host: CellHost, ownEnd: CellEnd, isIntact: boolean): void {
    this.#host = undefined;
    host.clearTimers();
    const { hasRunOut, buffer } = this.#heap;
    // With no memory left, the engine may not even manage to make an error that says so.
    const end =
      hasRunOut && ownEnd.status === "failed"
        ? overLimit(`The cell ran out of memory. Its limit is ${this.#setup.limits.memoryBytes / MIB} MiB.`)
        : ownEnd;
    const isReusable = isIntact && !hasRunOut && buffer.byteLength <= KEPT_BYTES && this.#disposeIsolate();
    this.#post({ type: "ended", end, written: host.written, isReusable });
    if (isReusable) this.#isolate = new Isolate(this.#quickjs, this.#setup);
  }

  /** The engine aborts if it finds a leak, and is of no more use then. */
  #disposeIsolate(): boolean {
    try {
      this.#isolate.dispose();
      return true;
    } catch {
      return false;
    }
  }

  #post(message: FromWorker): void {
    this.#port.postMessage(message);
  }
}

async function serve(port: MessagePort, setup: WorkerSetup): Promise<void> {
  // With nothing to keep its loop alive, Node would stop here until V8 has optimised the engine in the background.
  port.ref();
  const heap = new Heap({
    initial: INITIAL_BYTES / PAGE_BYTES,
    maximum: setup.limits.memoryBytes / PAGE_BYTES,
  });
  const quickjs = await newQuickJSWASMModuleFromVariant(
    newVariant(variant, { wasmModule: setup.wasm, wasmMemory: heap }),
  );
  const runner = new CellRunner(port, setup, quickjs, heap);
  port.on("message", (message: ToWorker) => runner.receive(message));
}

if (parentPort) void serve(parentPort, workerData);
