// The gate's side of the proxy: the lists that one command is held to, and the questions about other hosts.
import { unlessAborted } from "../base/async.ts";
import type { ManagedNetwork } from "../config/config.ts";
import { findPattern } from "../sandbox/proxy/hosts.ts";
import type { Destination, HostLists, HostRuling, ProxyPolicy } from "../sandbox/proxy/proxy-policy.ts";
import type { GateParts } from "./gate-parts.ts";
import { withHostRules } from "./host-lists.ts";
import { judgeHost } from "./judge-access.ts";
import { obtainApproval } from "./obtain-approval.ts";

const UNANSWERED = "it needs approval, and the command or its turn ended before an answer came";

export class HostGate implements ProxyPolicy {
  /** The hosts that the command was refused, each with the reason. */
  readonly refusals = new Map<string, string>();
  readonly #parts: GateParts;
  readonly #lists: ManagedNetwork;
  readonly #itemId: string;
  /** One question for each host, however many connections the command opens to it. */
  readonly #questions = new Map<string, Promise<HostRuling>>();
  readonly #recorded = new Set<string>();

  constructor(parts: GateParts, lists: ManagedNetwork, itemId: string) {
    this.#parts = parts;
    this.#lists = lists;
    this.#itemId = itemId;
  }

  network(): HostLists {
    return withHostRules(this.#lists, this.#parts.rules.current);
  }

  onRuling({ host }: Destination, { isAllowed, reason, source }: HostRuling): void {
    if (!isAllowed) this.refusals.set(host, reason);
    const outcome = isAllowed ? "allowed" : "forbidden";
    if (this.#recorded.has(`${outcome} ${host}`)) return;
    this.#recorded.add(`${outcome} ${host}`);
    this.#parts.decide({ kind: "host", by: "code", outcome, subject: host, reason, source });
  }

  async askAbout(destination: Destination, signal: AbortSignal): Promise<HostRuling> {
    const { host } = destination;
    const question = this.#questions.get(host) ?? this.#ask(destination, signal);
    this.#questions.set(host, question);
    const ruling = await question;
    if (!ruling.isAllowed) this.refusals.set(host, ruling.reason);
    return ruling;
  }

  async #ask(destination: Destination, commandEnded: AbortSignal): Promise<HostRuling> {
    const { config, grants, rules } = this.#parts;
    const { host } = destination;
    if (grants.hosts.has(host)) {
      const reason = "it was approved earlier for this thread";
      this.#parts.decide({ kind: "host", by: "user", outcome: "approved", subject: host, reason });
      return { isAllowed: true, reason };
    }

    const turn = this.#parts.turn();
    const asking = judgeHost(findPattern(this.network().prompted ?? [], host), config.approvalPolicy);
    if (asking.outcome === "forbid" || !turn) {
      const reason = turn ? asking.reason : `${asking.reason}, and no turn is running in which to ask`;
      const ruling = { isAllowed: false, reason, source: asking.source };
      this.onRuling(destination, ruling);
      return ruling;
    }

    const matter = {
      itemId: this.#itemId,
      action: { type: "host" as const, ...destination },
      subject: host,
      asking,
    };
    const signal = AbortSignal.any([commandEnded, turn.signal]);
    const withdraw = (): void => {
      this.refusals.set(host, UNANSWERED);
      this.#parts.decide({
        kind: "host",
        by: "code",
        outcome: "declined",
        subject: host,
        reason: UNANSWERED,
      });
    };
    // At once, since the command's result is put together as soon as it has ended.
    signal.addEventListener("abort", withdraw);
    const ruled = await obtainApproval(matter, this.#parts, turn, signal)
      .catch((error: unknown) => unlessAborted(error, signal))
      .finally(() => signal.removeEventListener("abort", withdraw));
    if (!ruled) return { isAllowed: false, reason: UNANSWERED };

    const { isApproved, answer, reason } = ruled;
    if (answer?.type === "accept" && answer.scope === "thread") grants.hosts.add(host);
    if (answer?.type === "alwaysAllowHost") await rules.saveHost(destination, "allow", turn.report);
    if (answer?.type === "alwaysBlockHost") await rules.saveHost(destination, "deny", turn.report);
    return { isAllowed: isApproved, reason };
  }
}
