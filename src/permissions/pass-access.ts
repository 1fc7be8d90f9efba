// How patches and requests for permissions pass the gate.
import { grantWrite } from "../sandbox/widen.ts";
import { type Admission, type Passage, refusalOf } from "./admission.ts";
import type { PatchEffect, PermissionsEffect } from "./effect.ts";
import { judgePatch, judgePermissions } from "./judge-access.ts";

export async function passPatch<Result>(admission: Admission<PatchEffect, Result>): Promise<Passage<Result>> {
  const { paths } = admission.effect;
  const { patchPaths, confinement } = admission.parts.grants;
  const judgement = judgePatch(admission.effect, admission.situation());
  if (judgement.outcome === "forbid") return admission.forbid(judgement);

  admission.work.onAdmitted();
  if (judgement.outcome === "allow") {
    admission.allow(judgement);
    return admission.attempt({ confinement, isElevated: false });
  }

  if (paths.every((path) => patchPaths.has(path))) {
    admission.allowAsBefore();
  } else {
    const ruled = await admission.ask(judgement);
    if (!ruled.isApproved) return refusalOf(ruled);
    if (ruled.answer?.type === "accept" && ruled.answer.scope === "thread")
      for (const path of paths) patchPaths.add(path);
  }
  return admission.attempt({ confinement: confinement && grantWrite(confinement, paths), isElevated: true });
}

export async function passPermissions<Result>(
  admission: Admission<PermissionsEffect, Result>,
): Promise<Passage<Result>> {
  const { grants } = admission.parts;
  const judgement = judgePermissions(admission.effect, admission.situation());
  if (judgement.outcome === "forbid") return admission.forbid(judgement);
  if (judgement.outcome === "allow") {
    admission.allow(judgement);
    return admission.attempt({ confinement: undefined, isElevated: false, scope: "thread" });
  }

  const ruled = await admission.ask(judgement);
  if (ruled.answer?.type !== "accept") return refusalOf(ruled);
  const scope = ruled.answer.scope === "thread" ? "thread" : "turn";
  await grants.grant(admission.effect.permissions, scope, admission.work.signal);
  return admission.attempt({ confinement: grants.confinement, isElevated: true, scope });
}
