// `tiro why`: who decided what in a thread.
import { TiroError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Decision } from "../../protocol/decisions.ts";
import type { StoredTimeline, TimelinePart } from "../../protocol/stored-threads.ts";
import type { Arguments } from "../cli/arguments.ts";
import { turnNumber } from "../cli/count-flag.ts";
import { threadQuery } from "../cli/thread-query.ts";
import { type Colour, type Paint, painterFor, printJsonLine, printWarning } from "../terminal-text.ts";

const MAX_TEXT_LENGTH = 300;
const OUTCOME_COLOURS: Readonly<Record<string, Colour>> = {
  allowed: "green",
  approved: "green",
  completed: "green",
  forbidden: "red",
  declined: "red",
  denied: "red",
  failed: "red",
  stopped: "red",
};

export async function why(args: Arguments, engine: Engine): Promise<number> {
  const turn = turnNumber(args, "turn");
  const timeline = await engine.request("readTimeline", { query: threadQuery(args) });
  const parts = turn === undefined ? timeline.parts : [turnOf(timeline, turn)];
  timeline.warnings.forEach(printWarning);

  if (args.has("json")) {
    for (const { decisions, isRewound } of parts) {
      for (const decision of decisions) printJsonLine({ ...decision, ...(isRewound && { rewound: true }) });
    }
    return 0;
  }
  const paint = painterFor(process.stdout, args.value("color"));
  const sections =
    parts.length > 0 ? parts.map((part) => section(part, paint)) : ["It has no recorded decisions."];
  process.stdout.write(`${[paint("dim", `Thread ${timeline.threadId}`), ...sections].join("\n\n")}\n`);
  return 0;
}

function turnOf({ parts, threadId }: StoredTimeline, number: number): TimelinePart {
  const live = parts.filter(({ turn, isRewound }) => turn && !isRewound);
  const part = live[number - 1];
  if (part) return part;
  throw new TiroError(`Thread ${threadId} has no turn ${number}. It has ${live.length}.`);
}

function section({ turn, decisions, isRewound }: TimelinePart, paint: Paint): string {
  const heading = turn
    ? `${isRewound ? "Rewound turn" : `Turn ${turn.number}`}${turn.prompt && `: ${shortened(turn.prompt)}`}`
    : "Between turns";
  const entries =
    decisions.length > 0 ? decisions.map((decision) => entry(decision, paint)) : ["  No recorded decisions."];
  return [paint("bold", heading), ...entries].join("\n");
}

function entry({ at, by, outcome, kind, subject, reason, source, turnId }: Decision, paint: Paint): string {
  const time = new Date(at).toTimeString().slice(0, 8);
  const verdict = paint(OUTCOME_COLOURS[outcome] ?? "yellow", shortened(outcome).padEnd(11));
  const what = subject === turnId ? kind : `${kind}: ${subject}`;
  const grounds = `${shortened(reason)}${source ? ` (${printableLine(source)})` : ""}`;
  return `  ${paint("dim", time)}  ${shortened(by).padEnd(8)} ${verdict} ${shortened(what)}\n${" ".repeat(33)}${paint("dim", grounds)}`;
}

function shortened(text: string): string {
  const cut = text.length - MAX_TEXT_LENGTH;
  return printableLine(
    cut > 0 ? `${text.slice(0, MAX_TEXT_LENGTH)}… (${cut} more characters; see --json)` : text,
  );
}
