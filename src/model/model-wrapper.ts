import type { Model, ModelEvent, ModelInfo, ModelRequest, RetryLimits } from "./model.ts";

/** A model that differs from another only in what it streams. */
export abstract class ModelWrapper implements Model {
  readonly info: ModelInfo;
  readonly retryLimits: RetryLimits;
  readonly post: Model["post"];
  readonly warmUp: Model["warmUp"];
  protected readonly inner: Model;

  constructor(inner: Model) {
    this.info = inner.info;
    this.retryLimits = inner.retryLimits;
    this.post = inner.post?.bind(inner);
    this.warmUp = inner.warmUp?.bind(inner);
    this.inner = inner;
  }

  abstract stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent>;

  close(): void {
    this.inner.close();
  }
}
