// Has the model name a thread, in one small request that no turn waits for.
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { spellOut } from "../../base/printable.ts";
import { httpUrl } from "../../base/urls.ts";
import type { Config } from "../../config/config.ts";
import { flag, orIgnored, readSettings, table } from "../../config/schema.ts";
import { isRequest } from "../../context/compaction/kinds.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { NameThreadRequests } from "../../protocol/extensions/thread-names.ts";
import { lastAnswer, textMessage, textOf } from "../../protocol/history.ts";
import type { Handlers } from "../../protocol/requester.ts";
import { Labels } from "../../store/labels.ts";
import { nameThread } from "../../store/manage-threads.ts";
import instructions from "./name.md";

const NamesSchema = table(() => ({ tui: table(() => ({ thread_names: orIgnored(flag) })) }));
const EXCERPT_LENGTH = 1500;
const MAX_NAME_LENGTH = 60;
const TIME_LIMIT_MS = 60_000;
const THIS_MACHINE = /(^|\.)localhost$|^127\.|^\[::1\]$/;

/**
 * Unless the user says, only a hosted provider is asked. On a local server the request would push the thread out
 * of the prompt cache and hold up its next turn, and a mock that answers in order would lose its place.
 */
export function generatesNames({ layers, model }: Config): boolean {
  const url = model.embedded ? undefined : httpUrl(model.provider.baseUrl);
  const isHosted = url?.protocol === "https:" && !THIS_MACHINE.test(url.hostname);
  return readSettings(NamesSchema, layers).tui?.thread_names ?? isHosted;
}

export class Namer {
  readonly handlers: Handlers<NameThreadRequests, unknown> = {
    generateName: {
      params: v.object({}),
      run: () => {
        this.#work ??= this.#generate();
        return this.#work;
      },
    },
  };
  readonly #context: FeatureContext;
  readonly #closing = new AbortController();
  #work: Promise<string | null> | undefined;

  constructor(context: FeatureContext) {
    this.#context = context;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#work?.catch(() => {});
  }

  async #generate(): Promise<string | null> {
    const { config, threadId, path, report } = this.#context;
    if (!path || !generatesNames(config) || this.#isNamed()) return null;
    const about = { kind: "name", source: "tui.thread_names" } as const;
    try {
      const name = this.#unused(nameIn(await this.#ask()));
      if (this.#isNamed()) throw new TiroError("the user named the thread first");
      await nameThread(config.homes, { type: "named", idOrName: threadId }, name);
      report.decide({ ...about, by: "model", outcome: "generated", subject: name, reason: "it had no name" });
      return name;
    } catch (error) {
      const reason = this.#closing.signal.aborted ? "the thread was closed" : describeError(error);
      report.decide({ ...about, by: "code", outcome: "dropped", subject: threadId, reason });
      return null;
    }
  }

  #isNamed(): boolean {
    return Boolean(new Labels(this.#context.config.homes).nameOf(this.#context.threadId));
  }

  /** A name stands for the latest thread that has it, so this one must not take over another's. */
  #unused(wanted: string): string {
    const labels = new Labels(this.#context.config.homes);
    let name = wanted;
    for (let number = 2; labels.idsNamed(name).length > 0; number++) name = `${wanted} (${number})`;
    return name;
  }

  async #ask(): Promise<string> {
    const context = this.#context;
    const past = context.history();
    const asked = startOf(textOf(past.find(isRequest)?.content ?? ""));
    const answered = startOf(lastAnswer(past) ?? "");
    const history = [textMessage("user", `User:\n${asked}\n\nAgent:\n${answered}`)];
    const reasoningEffort = context.model.reasoningEffort && "low";
    const model = await context.openModel({
      ...context.config.model,
      reasoningEffort,
      serviceTier: undefined,
    });
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(TIME_LIMIT_MS)]);
    let answer = "";
    try {
      for await (const event of model.stream(
        { threadId: uuidV7(), instructions, history, tools: [] },
        signal,
      )) {
        if (event.type === "usage") context.countUsage(event.usage);
        if (event.type === "entry" && event.entry.type === "message") answer = textOf(event.entry.content);
      }
    } finally {
      model.close();
    }
    return answer;
  }
}

/** It does not end in half a character. */
function startOf(text: string): string {
  return text.slice(0, EXCERPT_LENGTH).replace(/[\ud800-\udbff]$/, "");
}

function nameIn(answer: string): string {
  const name = answer.replace(/^[\s"'`*#]+|[\s"'`*.]+$/g, "");
  if (name === "" || name.length > MAX_NAME_LENGTH || name.includes("\n") || spellOut(name) !== name)
    throw new TiroError("the model's answer is not a short name");
  return name;
}
