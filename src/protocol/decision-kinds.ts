// Every decision that Tiro can record. The `Decision` type and docs/decisions.md are both made from this table.

import { AGENTS_KINDS } from "./decision-kinds/agents.ts";
import { CHECKPOINTS_KINDS } from "./decision-kinds/checkpoints.ts";
import { ENVIRONMENTS_KINDS } from "./decision-kinds/environments.ts";
import { FEEDBACK_KINDS } from "./decision-kinds/feedback.ts";
import { GATE_KINDS } from "./decision-kinds/gate.ts";
import { GOALS_KINDS } from "./decision-kinds/goals.ts";
import { HOOKS_KINDS } from "./decision-kinds/hooks.ts";
import { MCP_KINDS } from "./decision-kinds/mcp.ts";
import { MEMORY_KINDS } from "./decision-kinds/memory.ts";
import { MODEL_KINDS } from "./decision-kinds/model.ts";
import { PLAN_KINDS } from "./decision-kinds/plan.ts";
import { REVIEW_KINDS } from "./decision-kinds/review.ts";
import { SKILLS_KINDS } from "./decision-kinds/skills.ts";
import { TOOLS_KINDS } from "./decision-kinds/tools.ts";
import { TURN_KINDS } from "./decision-kinds/turn.ts";
import { VOICE_KINDS } from "./decision-kinds/voice.ts";

export const DECISION_KINDS = {
  ...GATE_KINDS,
  ...TOOLS_KINDS,
  ...MODEL_KINDS,
  ...TURN_KINDS,
  ...CHECKPOINTS_KINDS,
  ...ENVIRONMENTS_KINDS,
  ...SKILLS_KINDS,
  ...MCP_KINDS,
  ...HOOKS_KINDS,
  ...AGENTS_KINDS,
  ...REVIEW_KINDS,
  ...PLAN_KINDS,
  ...GOALS_KINDS,
  ...MEMORY_KINDS,
  ...VOICE_KINDS,
  ...FEEDBACK_KINDS,
};
