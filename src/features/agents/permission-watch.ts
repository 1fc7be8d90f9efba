// A child keeps the permissions that it was opened with, so it must go when the root's change.
import type { FeatureContext } from "../../engine/feature.ts";
import type { ThreadInfo } from "../../protocol/events.ts";

export class PermissionWatch {
  readonly #root: FeatureContext;
  /** As the front end was last told of them. */
  #announced: string;
  /** As they were at the last step. */
  #inForce: string;

  constructor(root: FeatureContext) {
    this.#root = root;
    this.#announced = summaryOf(root.thread.info);
    this.#inForce = this.current;
  }

  /** The summary alone would miss a change from one permission profile to another. */
  get current(): string {
    const { thread, config } = this.#root;
    const { cwd, sandboxPolicy, approvalPolicy, permissions } = config;
    const { profile, deniedPaths, deniedGlobs, network, reviewer } = permissions;
    const inConfig = [
      cwd,
      sandboxPolicy,
      approvalPolicy,
      reviewer,
      profile,
      deniedPaths,
      deniedGlobs,
      network,
    ];
    return JSON.stringify([summaryOf(thread.info), ...inConfig]);
  }

  /** Returns whether they differ from those announced before. */
  noteAnnounced(info: ThreadInfo): boolean {
    const before = this.#announced;
    this.#announced = summaryOf(info);
    return this.#announced !== before;
  }

  /** Returns whether they differ from those of the last call. */
  noteInForce(): boolean {
    const before = this.#inForce;
    this.#inForce = this.current;
    return this.#inForce !== before;
  }
}

function summaryOf({ cwd, sandbox, approvalPolicy, approvalsReviewer, mode }: ThreadInfo): string {
  return JSON.stringify([cwd, sandbox, approvalPolicy, approvalsReviewer, mode]);
}
