import { Fault } from "./fault.ts";

/** Each token comes in an event of its own, so the longest real replies take about 40 MiB. */
const MAX_REPLY_MIB = 256;

/** Ends a reply that never would. The idle timer does not, since the server keeps sending. */
export class ReplyMeter {
  #length = 0;

  count(length: number): void {
    this.#length += length;
    if (this.#length <= MAX_REPLY_MIB * 2 ** 20) return;
    const what = `got a reply of more than ${MAX_REPLY_MIB} MiB`;
    throw new Fault({ kind: "rejected" }, { what, advice: "Set a limit on the output in the server." });
  }
}
