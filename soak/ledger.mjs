// What a thread was asked to do and reported complete, to check each later request and the stored thread against.
import assert from "node:assert/strict";
import { say, shell } from "../test/support/scripted-model.mjs";
import { LONGEST_WAIT } from "./machine.mjs";

const TAG = /\b(?:said|ran)-\d+\b/;
const RESULT = /exited with code|session ID|Success|This call ended/;

export class Ledger {
  #project;
  #serial = 0;
  /** The messages and calls that the model has sent, by their tags. */
  #sent = new Map();
  #unreportedPatches = [];
  #reported = [];
  /** The versions that the project may have. */
  #lowest = 0;
  #highest = 0;

  constructor(project) {
    this.#project = project;
  }

  get reportedCount() {
    return this.#reported.length;
  }

  message() {
    const tag = `said-${++this.#serial}`;
    this.#sent.set(tag, { serial: this.#serial, text: `${tag}.` });
    return say(`${tag}.`);
  }

  command(script = "true") {
    const tag = `ran-${++this.#serial}`;
    const call = shell(`echo ${tag} | tee log/${tag}; ${script}`, LONGEST_WAIT);
    this.#sent.set(tag, { serial: this.#serial, text: `${tag} `, callId: call.call_id });
    return call;
  }

  patch() {
    const call = this.#project.patchFrom(this.#highest++);
    const text = `made-${this.#highest}/deep/file`;
    this.#unreportedPatches.push({
      serial: ++this.#serial,
      text,
      callId: call.call_id,
      version: this.#highest,
    });
    return call;
  }

  /** It stands for all that was sent before it. */
  summary() {
    return say(`summary-${++this.#serial}.`);
  }

  /** Takes the items that a run reported complete. */
  report(items) {
    for (const item of items) {
      const sent = this.#sent.get(TAG.exec(item.text ?? item.command ?? "")?.[0]);
      if (sent && item.status !== "failed") this.#reported.push(sent);
    }
    const written = items.flatMap((item) => (item.status === "completed" && item.changes) || []);
    for (const patch of this.#unreportedPatches.splice(0)) {
      if (!written.some(({ path }) => path.endsWith(patch.text))) continue;
      this.#reported.push(patch);
      this.#lowest = Math.max(this.#lowest, patch.version);
    }
  }

  undoBegins() {
    this.#lowest = 0;
  }

  /** Each patch is whole or absent, and whole if it was reported complete. Returns the version. */
  checkProject() {
    const version = this.#project.version();
    assert(
      version >= this.#lowest && version <= this.#highest,
      `version ${version} has lost or gained a patch`,
    );
    this.#lowest = version;
    this.#highest = version;
    return version;
  }

  /** The model sees every reported item that no summary stands for, and is told of none that it was aborted. */
  checkRequest(request) {
    const { input } = request.body;
    const summarised = Number([...request.text.matchAll(/summary-(\d+)\./g)].at(-1)?.[1] ?? 0);
    for (const { serial, text, callId } of this.#reported) {
      if (serial < summarised) continue;
      assert(request.text.includes(text), `the model is not shown ${text}`);
      const result = callId && input.find((entry) => entry.call_id === callId && "output" in entry);
      if (callId) assert.match(result?.output ?? "", RESULT, `the result of ${text}`);
    }
  }

  async checkStored(machine, threadId) {
    const { code, stdout, stderr } = await machine.run(["export", threadId]);
    assert.equal(code, 0, stderr);
    this.checkHolds(stdout);
  }

  checkHolds(stored) {
    for (const { text } of this.#reported) assert(stored.includes(text), `the stored thread lacks ${text}`);
  }
}
