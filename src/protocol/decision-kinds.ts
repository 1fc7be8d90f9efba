// Every decision that Tiro can record. The `Decision` type and docs/decisions.md are both made from this table.
import { CHECKPOINTS_KINDS } from "./decision-kinds/checkpoints.ts";
import { ENVIRONMENTS_KINDS } from "./decision-kinds/environments.ts";
import { GATE_KINDS } from "./decision-kinds/gate.ts";
import { HOOKS_KINDS } from "./decision-kinds/hooks.ts";
import { MCP_KINDS } from "./decision-kinds/mcp.ts";
import { MODEL_KINDS } from "./decision-kinds/model.ts";
import { PLUGINS_KINDS } from "./decision-kinds/plugins.ts";
import { SKILLS_KINDS } from "./decision-kinds/skills.ts";
import { STORAGE_KINDS } from "./decision-kinds/storage.ts";
import { TOOLS_KINDS } from "./decision-kinds/tools.ts";
import { TURN_KINDS } from "./decision-kinds/turn.ts";

export const DECISION_KINDS = {
  ...GATE_KINDS,
  ...TOOLS_KINDS,
  ...MODEL_KINDS,
  ...TURN_KINDS,
  ...CHECKPOINTS_KINDS,
  ...STORAGE_KINDS,
  ...ENVIRONMENTS_KINDS,
  ...SKILLS_KINDS,
  ...PLUGINS_KINDS,
  ...MCP_KINDS,
  ...HOOKS_KINDS,
};
