import { truncateMiddle } from "../../context/truncate.ts";
import type { Reporter } from "../../protocol/reporter.ts";

const TOKEN_LIMITS = { message: 2500, report: 10_000 };

/** What `sender` has written, as it may be sent. */
export function shortened(
  text: string,
  kind: keyof typeof TOKEN_LIMITS,
  sender: string,
  report: Pick<Reporter, "decide">,
): string {
  const limit = TOKEN_LIMITS[kind];
  const kept = truncateMiddle(text, limit);
  const reason = `its ${kind} is over ${limit} tokens`;
  if (kept !== text)
    report.decide({ kind: "mail", by: "code", outcome: "shortened", subject: sender, reason });
  return kept;
}
