// Gives a step's calls what they need: their tools, the gate, and the features that stand around them.

import { type Route, Router } from "../tools/router.ts";
import type { NestedCalls, PendingCall, Tool, ToolResult } from "../tools/tool.ts";
import type { Contribution, FeatureTurn } from "./feature.ts";
import type { GatedSite } from "./rig.ts";
import type { StepSettings } from "./settings.ts";
import type { TurnContext } from "./turn-context.ts";

export function openCalls(
  turn: TurnContext,
  settings: StepSettings,
  tools: readonly Tool[],
  nesting?: { readonly signal: AbortSignal },
): NestedCalls {
  const { parts, featureTurn, recorder } = turn;
  const routeTo = (site: GatedSite): Route => ({
    gate: site.gate,
    context: {
      cwd: site.config.cwd,
      environment: site.environment,
      confinement: site.gate.confinement,
      model: settings.model.info,
      report: recorder,
      inquire: featureTurn.inquire,
      ...(nesting && { isNested: true }),
      nest: (signal) => openCalls(turn, settings, tools, { signal }),
    },
    async beforeEffect(effect) {
      for (const feature of parts.features) await feature.beforeEffect?.(effect, featureTurn, site);
    },
  });
  const router = new Router({
    tools,
    routes: settings.rig.sites.map(routeTo),
    report: recorder,
    signal: nesting?.signal ?? turn.signal,
    around: (pending) => around(parts.features, pending, featureTurn),
  });
  return {
    dispatch: (call) => router.dispatch(call),
    isAskingUser: () => parts.approvals?.isAsking || parts.inquiries.isAsking,
  };
}

/** The first feature is the outermost. */
function around(
  features: readonly Contribution[],
  pending: PendingCall,
  turn: FeatureTurn,
): Promise<ToolResult> {
  const [first, ...rest] = features.filter(({ aroundCall }) => aroundCall);
  if (!first?.aroundCall) return pending.run(pending.call);
  return first.aroundCall({ ...pending, run: (call) => around(rest, { ...pending, call }, turn) }, turn);
}
