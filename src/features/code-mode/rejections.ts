// Finds the rejections that nothing handles, since the engine's own tracker is not in its WebAssembly build.
// This function's source text runs inside the isolate, so it may use nothing around it.

export interface Rejections {
  watch<Value>(promise: Promise<Value>): Promise<Value>;
  unhandled(): unknown[];
}

/** It cannot see the promise of an async function, or of `new Promise`, until something is chained to it. */
export function trackRejections(): Rejections {
  const NativePromise = Promise;
  const { then } = Promise.prototype;
  const handled = new WeakSet<object>();
  const rejected = new Map<object, unknown>();

  function watch<Value>(promise: Promise<Value>): Promise<Value> {
    then.call(promise, undefined, (reason) => void (handled.has(promise) || rejected.set(promise, reason)));
    handled.delete(promise);
    return promise;
  }

  // Both `await` and `then` read the constructor of the promise that they take up.
  Reflect.defineProperty(Promise.prototype, "constructor", {
    configurable: true,
    get(this: object) {
      handled.add(this);
      rejected.delete(this);
      return NativePromise;
    },
  });
  const makers = [
    [Promise.prototype, "then"],
    [Promise, "reject"],
    [Promise, "all"],
    [Promise, "any"],
    [Promise, "race"],
  ] as const;
  for (const [holder, name] of makers) {
    const make: (...values: unknown[]) => Promise<unknown> = Reflect.get(holder, name);
    Reflect.set(holder, name, function (this: unknown, ...values: unknown[]) {
      return watch(make.apply(this, values));
    });
  }
  return { watch, unhandled: () => [...rejected.values()] };
}
