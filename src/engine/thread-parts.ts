import type { ProcessEnv } from "../config/config.ts";
import type { History } from "../context/history.ts";
import type { UserInstructions } from "../context/user-instructions.ts";
import type { Errand } from "../model/model.ts";
import type { ContextEntry, Mail, ThreadInfo } from "../protocol/events.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import type { Journal } from "../store/journal.ts";
import type { SavedOutput } from "../store/saved-output.ts";
import type { Sessions } from "../tools/shell/sessions.ts";
import type { Approvals } from "./approvals.ts";
import type { Budget } from "./budget.ts";
import type { CompactionState } from "./compaction/state.ts";
import type { ContextWindow } from "./context-window.ts";
import type { Contribution } from "./feature.ts";
import type { Inquiries } from "./inquiries.ts";
import type { Recorder } from "./recorder.ts";
import type { Settings, StepSettings } from "./settings.ts";
import type { Toolbox } from "./toolbox.ts";

/** What the turns of one thread work with. */
export interface ThreadParts {
  readonly threadId: string;
  /** By default, with the settings that the next step will have. */
  info(of?: StepSettings): ThreadInfo;
  readonly request: ThreadRequest;
  readonly errand: Errand | undefined;
  readonly env: ProcessEnv;
  readonly instructions: string;
  readonly userInstructions: UserInstructions;
  readonly settings: Settings;
  readonly history: History;
  readonly window: ContextWindow;
  readonly compaction: CompactionState;
  readonly budget: Budget;
  /** Undefined for an ephemeral thread. */
  readonly journal: Journal | undefined;
  readonly recorder: Recorder;
  readonly toolbox: Toolbox;
  readonly sessions: Sessions;
  readonly saved: SavedOutput;
  /** Undefined when nobody attends the thread. */
  readonly approvals: Approvals | undefined;
  readonly inquiries: Inquiries;
  readonly features: readonly Contribution[];
  /** What the model has yet to see. */
  readonly mailbox: Mail[];
  readonly clientContext: Map<string, ContextEntry>;
}
