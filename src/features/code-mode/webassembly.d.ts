// The little that code mode uses of WebAssembly, which Node's types leave out.
declare namespace WebAssembly {
  function compile(bytes: Uint8Array): Promise<object>;

  class Memory {
    constructor(pages: { initial: number; maximum: number });
    readonly buffer: ArrayBuffer;
    grow(pages: number): number;
  }
}
