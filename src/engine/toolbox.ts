import type { Model, ToolSpec } from "../model/model.ts";
import { withEnvironmentChoice } from "../tools/environment-id.ts";
import { applyPatchTool } from "../tools/patch/apply-patch-tool.ts";
import { requestPermissionsTool } from "../tools/request-permissions-tool.ts";
import { execCommandTool } from "../tools/shell/exec-command.ts";
import { hasSessions } from "../tools/shell/exec-input.ts";
import type { ShellSetup } from "../tools/shell/plan-command.ts";
import { writeStdinTool } from "../tools/shell/write-stdin.ts";
import type { Tool } from "../tools/tool.ts";
import type { Contribution, FeatureTurn } from "./feature.ts";
import type { Rig } from "./rig.ts";
import type { StepSettings } from "./settings.ts";

export interface StepTools {
  readonly callable: readonly Tool[];
  /** Those that the model is told of. */
  readonly specs: readonly ToolSpec[];
}

/** Gathers the tools of each step, and gives the same ones again while nothing has changed. */
export class Toolbox {
  readonly #shell: Omit<ShellSetup, "config">;
  readonly #features: readonly Contribution[];
  readonly #builtIn = new WeakMap<Rig, readonly Tool[]>();
  #last: { readonly plain: readonly Tool[]; readonly model: Model; readonly tools: StepTools } | undefined;

  constructor(shell: Omit<ShellSetup, "config">, features: readonly Contribution[]) {
    this.#shell = shell;
    this.#features = features;
  }

  async forStep(settings: StepSettings, turn: FeatureTurn | undefined): Promise<StepTools> {
    const { model } = settings;
    const plain = [...this.#builtInTools(settings)];
    for (const feature of this.#features) plain.push(...((await feature.tools?.(turn)) ?? []));
    const last = this.#last;
    if (last?.model === model && haveSameMembers(last.plain, plain)) return last.tools;

    const ids = settings.rig.sites.map(({ environment }) => environment.id);
    let declared: readonly Tool[] =
      ids.length > 1 ? plain.map((tool) => withEnvironmentChoice(tool, ids)) : plain;
    const callable = new Set(declared);
    for (const feature of this.#features) {
      declared = (await feature.wrapTools?.(declared)) ?? declared;
      for (const tool of declared) callable.add(tool);
    }
    const tools = { callable: [...callable], specs: declared.map((tool) => tool.spec(model.info)) };
    this.#last = { plain, model, tools };
    return tools;
  }

  #builtInTools({ config, rig }: StepSettings): readonly Tool[] {
    const known = this.#builtIn.get(rig);
    if (known) return known;
    const shell = { ...this.#shell, config };
    const tools = [
      ...(config.tools.shell ? [execCommandTool(shell, rig.gate.hasApprover)] : []),
      ...(config.tools.shell && hasSessions(config) ? [writeStdinTool(shell)] : []),
      applyPatchTool,
      ...(config.permissions.requestPermissionsTool ? [requestPermissionsTool] : []),
    ];
    this.#builtIn.set(rig, tools);
    return tools;
  }
}

function haveSameMembers(a: readonly Tool[], b: readonly Tool[]): boolean {
  return a.length === b.length && a.every((tool, index) => tool === b[index]);
}
