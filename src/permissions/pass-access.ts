// How patches and requests for permissions pass the gate.
import { abortable } from "../base/async.ts";
import { grantWrite } from "../sandbox/widen.ts";
import { type Admission, type Passage, refusalOf } from "./admission.ts";
import type { Grant, PatchEffect, PermissionsEffect } from "./effect.ts";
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
  const { effect, parts, turn, work } = admission;
  const { grants, environment } = parts;
  const judgement = judgePermissions(effect, admission.situation());
  if (judgement.outcome === "forbid") return admission.forbid(judgement);
  if (judgement.outcome === "allow") {
    admission.allow(judgement);
    const grant: Grant = { permissions: effect.permissions, scope: "thread" };
    return admission.attempt({ confinement: undefined, isElevated: false, grant });
  }

  const ruled = await admission.ask(judgement);
  if (ruled.answer?.type !== "accept") return refusalOf(ruled);
  const { only, isStrict } = ruled.answer;
  // The review ends with the turn, and so must what was granted on its strength.
  const scope = ruled.answer.scope === "thread" && !isStrict ? "thread" : "turn";
  if (isStrict) turn.isStrict = true;
  let { permissions } = effect;
  if (only && grants.confinement) {
    const { grantedPart } = await import("./partial-grant.ts");
    permissions = await abortable(
      grantedPart(permissions, only, grants.confinement, environment),
      work.signal,
    );
  }
  await grants.grant(permissions, scope, work.signal);
  const grant: Grant = { permissions, scope, isStrict };
  return admission.attempt({ confinement: grants.confinement, isElevated: true, grant });
}
