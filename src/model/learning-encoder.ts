// An encoder that learns from a server's refusals what to leave out of its requests, or add to them.
import type { HistoryEntry } from "../protocol/history.ts";
import type { ModelRequest } from "./model.ts";
import { asFunction, isCallable } from "./portable.ts";
import { knownQuirks, type Quirks, quirksNamedIn } from "./quirks.ts";
import type { Notice, Wire, WireSettings } from "./wire.ts";

const REFUSED_SIGNATURE =
  /(invalid|corrupted).{0,30}(signature|redacted_thinking)|signature.{0,20}(invalid|not valid)|thinking\W+blocks?\b/i;
const REFUSED_TOOL = /tools(?:\.|\[)(\d+)\]?\.(?:\w+\.)?(?:input_schema|parameters)/;
const REFUSED_FUNCTION = /schema for function '([^']+)'/;

export interface Lessons {
  readonly quirks: Quirks;
  /** Reasoning that the server no longer takes back, since the account or the text before it has changed. */
  readonly refusedReasoning: WeakSet<HistoryEntry>;
  /** The names of the tools whose schemas it refuses. */
  readonly refusedSchemas: ReadonlySet<string>;
}

type Encode = Wire["encode"];

interface Remedy {
  readonly learnt: Partial<Lessons>;
  /** Completes the sentence "The server …". */
  readonly lesson: string;
  readonly isLoss?: boolean;
}

export function learningEncoder(
  settings: WireSettings,
  createEncoder: (settings: WireSettings, lessons: Lessons) => Encode,
): Pick<Wire, "encode" | "giveUp"> {
  let lessons: Lessons = {
    quirks: knownQuirks(settings),
    refusedReasoning: new WeakSet(),
    refusedSchemas: new Set(),
  };
  let current = createEncoder(settings, lessons);
  let lastNotice: Notice | undefined;
  const encodedBy = new WeakMap<ModelRequest, Encode>();

  function encode(request: ModelRequest): readonly Buffer[] {
    encodedBy.set(request, current);
    return current(request);
  }

  function giveUp(serverWords: string, request: ModelRequest): Notice | undefined {
    // Another request, in flight at the same time, has met a refusal first.
    if (lastNotice && encodedBy.get(request) !== current) return { ...lastNotice, warning: undefined };

    const refusedBody = Buffer.concat(current(request));
    for (const remedy of remedies(serverWords, request, lessons)) {
      const wiser = { ...lessons, ...remedy.learnt };
      const candidate = createEncoder(settings, wiser);
      if (Buffer.concat(candidate(request)).equals(refusedBody)) continue;
      lessons = wiser;
      current = candidate;
      lastNotice = noticeOf(remedy, settings);
      return lastNotice;
    }
    return undefined;
  }

  return { encode, giveUp };
}

function* remedies(serverWords: string, request: ModelRequest, lessons: Lessons): Iterable<Remedy> {
  const tool = refusedTool(serverWords, request);
  if (tool !== undefined) {
    const learnt = { refusedSchemas: new Set([...lessons.refusedSchemas, tool]) };
    const lesson = `refuses the schema of the tool "${tool}", so the model gets it as text`;
    return yield { learnt, lesson, isLoss: true };
  }
  if (REFUSED_SIGNATURE.test(serverWords)) {
    const reasoning = request.history.filter((entry) => entry.type === "reasoning");
    const learnt = { refusedReasoning: new WeakSet(reasoning) };
    yield { learnt, lesson: "refuses the thread's reasoning so far, so that is left out" };
  }
  for (const { quirk, lesson, isLoss } of quirksNamedIn(serverWords)) {
    yield { learnt: { quirks: new Set([...lessons.quirks, quirk]) }, lesson, isLoss };
  }
}

function refusedTool(serverWords: string, { tools }: ModelRequest): string | undefined {
  const names = tools.filter(isCallable).map((tool) => asFunction(tool).name);
  const position = REFUSED_TOOL.exec(serverWords)?.[1];
  if (position !== undefined) return names[Number(position)];
  const refused = REFUSED_FUNCTION.exec(serverWords)?.[1];
  return names.find((name) => name === refused);
}

/** The server's own words stay out, since they may hold the key. */
function noticeOf({ lesson, isLoss }: Remedy, { slug }: WireSettings): Notice {
  return {
    type: "notice",
    ruling: {
      kind: "model",
      by: "code",
      outcome: "downgraded",
      subject: slug,
      reason: `the server ${lesson}`,
    },
    warning: isLoss ? `The server ${lesson}.` : undefined,
  };
}
