import type { Reporter } from "../../protocol/reporter.ts";
import { Holds } from "./holds.ts";
import type { Session, Wait } from "./session.ts";

const MAX_SESSIONS = 64;
const PROTECTED_RECENT = 8;

/** The commands that outlived their call, until the model has read their end. */
export class Sessions {
  readonly holds = new Holds();
  /** The least recently used first. */
  readonly #byId = new Map<number, Session>();
  /** Those that a call is waiting for, whether they are kept yet or not. */
  readonly #awaited = new Set<Session>();
  readonly #announcedEnds = new WeakSet<Session>();
  readonly #evictions: string[] = [];
  readonly #completions = new Set<Promise<void>>();

  /** Random, so that an id from before a resume does not name a new command. */
  newId(): number {
    const id = 10_000 + Math.floor(Math.random() * 90_000);
    return this.#byId.has(id) ? this.newId() : id;
  }

  /** Keeps a running command, and completes its item when it ends. */
  keep(session: Session, report: Reporter): void {
    if (this.#byId.size >= MAX_SESSIONS) this.#evict(report);
    this.#byId.set(session.id, session);
    const completion = session.ended.then((item) => {
      report.emit({ type: "itemCompleted", item });
      this.#completions.delete(completion);
    });
    this.#completions.add(completion);
  }

  waitFor(session: Session, wait: Wait): ReturnType<Session["wait"]> {
    this.#awaited.add(session);
    return session.wait(wait, this.holds).finally(() => this.#awaited.delete(session));
  }

  /** Ends every wait for a running command, and returns those commands. */
  sendToBackground(): Session[] {
    const running = [...this.#awaited].filter((session) => session.exitCode === undefined);
    this.#awaited.clear();
    for (const session of running) session.sendToBackground();
    return running;
  }

  use(id: number): Session | undefined {
    const session = this.#byId.get(id);
    if (session) {
      this.#byId.delete(id);
      this.#byId.set(id, session);
    }
    return session;
  }

  running(): Session[] {
    return [...this.#byId.values()].filter((session) => session.exitCode === undefined);
  }

  forget(session: Session): void {
    this.#byId.delete(session.id);
  }

  /** What has happened to commands since the model was last told. */
  takeNews(): string | undefined {
    const news = this.#evictions.splice(0);
    for (const session of this.#byId.values()) {
      if (session.exitCode === undefined || this.#announcedEnds.has(session)) continue;
      this.#announcedEnds.add(session);
      news.push(
        `${nameOf(session)} exited with code ${session.exitCode}. Poll it for the rest of its output.`,
      );
    }
    return news.length > 0 ? `<command_sessions>\n${news.join("\n")}\n</command_sessions>` : undefined;
  }

  async killAll(report: Pick<Reporter, "decide">): Promise<void> {
    for (const session of this.running()) {
      const reason = "it was still running when the thread closed";
      report.decide({ kind: "process", by: "code", outcome: "killed", subject: session.command, reason });
      void session.kill();
    }
    await Promise.all(this.#completions);
  }

  #evict(report: Reporter): void {
    const candidates = [...this.#byId.values()].slice(0, -PROTECTED_RECENT);
    const victim = candidates.find((session) => session.exitCode !== undefined) ?? candidates[0];
    if (!victim) return;

    const outcome = victim.exitCode === undefined ? "killed" : "dropped";
    const reason = `at most ${MAX_SESSIONS} sessions are kept, and it had gone unused the longest`;
    this.forget(victim);
    void victim.kill();
    this.#evictions.push(`${nameOf(victim)} was ${outcome}: ${reason}.`);
    report.decide({ kind: "process", by: "code", outcome, subject: victim.command, reason });
  }
}

function nameOf(session: Session): string {
  const command = session.command.length > 100 ? `${session.command.slice(0, 100)}…` : session.command;
  return `Session ${session.id} (${command})`;
}
