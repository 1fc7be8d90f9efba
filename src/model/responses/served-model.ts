// Notices when a server answers with another model than was asked for.
import * as v from "valibot";
import type { Notice } from "../wire.ts";
import { type Frame, headersIn } from "./frame.ts";

/** The name is shown to the user, so nothing that could act on a terminal counts as one. */
const Name = v.pipe(v.string(), v.regex(/^[\w./:@-]{1,128}$/));
const WithModel = v.object({ model: Name });
const VERSION_SUFFIX = /([-@](\d{4}-\d\d-\d\d|\d{8}|\d{4}|latest))?(:\w+)?$/;

export class ServedModel {
  /** The model that was asked for, and each one that has been reported. */
  readonly #known: [asked: string, ...reported: string[]];

  constructor(slug: string) {
    this.#known = [slug];
  }

  noticeFor(frame: Frame): Notice | undefined {
    if (!frame.response && !frame.headers) return undefined;
    const field = v.is(WithModel, frame.response) ? frame.response.model : undefined;
    const served = headersIn(frame)["openai-model"] ?? field;
    if (!v.is(Name, served) || this.#known.some((name) => isSameModel(name, served))) return undefined;

    this.#known.push(served);
    const warning = `Tiro asked for "${this.#known[0]}", and the server answered with "${served}".`;
    const reason = `the request was for "${this.#known[0]}"`;
    const ruling = { kind: "model", outcome: "rerouted", by: "server", subject: served, reason } as const;
    return { type: "notice", ruling, warning };
  }
}

/** A date after a name, or a vendor before it, makes no other model. */
function isSameModel(one: string, other: string): boolean {
  const [first, second] = [bareName(one), bareName(other)];
  return first.endsWith(second) || second.endsWith(first);
}

/** It starts with a separator, so that only whole words match. */
function bareName(name: string): string {
  const lastSegment = name.slice(name.lastIndexOf("/") + 1).toLowerCase();
  return `-${lastSegment.replace(VERSION_SUFFIX, "").replace(/[._]/g, "-")}`;
}
