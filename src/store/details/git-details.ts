// Where a thread's repository stood when the thread began, or what a client has said of that since.
import * as v from "valibot";
import { errorCode } from "../../base/errors.ts";
import type { GitHead } from "../../config/git-head.ts";
import { fileLines } from "../file-lines.ts";
import type { SessionMeta } from "../rollout-format.ts";
import { metaOf, parseLine } from "../rollout-reader.ts";
import { RecordFolder } from "./record-folder.ts";

const text = v.nullish(v.string(), null);
const Recorded = v.object({ sha: text, branch: text, originUrl: text });
const RecordedByCodex = v.object({ commit_hash: text, branch: text, repository_url: text });

export function gitRecords(home: string): RecordFolder<GitHead> {
  return new RecordFolder(home, "git", Recorded);
}

export function gitDetailsOf(home: string, threadId: string, rollout: string): GitHead | null {
  const head = gitRecords(home).get(threadId) ?? recordedByCodex(rollout);
  return head && Object.values(head).some(Boolean) ? head : null;
}

/** The program that started the thread. */
export function originatorOf(rollout: string): string | null {
  const originator = metaIn(rollout)?.originator;
  return typeof originator === "string" ? originator : null;
}

function recordedByCodex(rollout: string): GitHead | undefined {
  const parsed = v.safeParse(RecordedByCodex, metaIn(rollout)?.git);
  if (!parsed.success) return undefined;
  const { commit_hash: sha, branch, repository_url: originUrl } = parsed.output;
  return { sha, branch, originUrl };
}

function metaIn(rollout: string): SessionMeta | undefined {
  try {
    const [first] = fileLines(rollout);
    return metaOf(parseLine(first?.text ?? ""));
  } catch (error) {
    // The rollout may just have been moved, and a list must not fail for that.
    if (errorCode(error)) return undefined;
    throw error;
  }
}
