// What a client keeps with a thread, such as its pull request. The model never sees it.
import { createHash } from "node:crypto";
import { join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { namesIn } from "../rollout-files.ts";
import { RecordFolder } from "./record-folder.ts";

const MAX_PAYLOAD_BYTES = 65_536;

const AttachmentSchema = v.object({
  id: v.string(),
  attachmentType: v.string(),
  identityKey: v.string(),
  payload: v.unknown(),
  createdAt: v.number(),
});

export type Attachment = v.InferOutput<typeof AttachmentSchema>;
/** A thread has one attachment for each. */
type Identity = Pick<Attachment, "attachmentType" | "identityKey">;

export class Attachments {
  readonly #records: RecordFolder<Attachment>;

  constructor(home: string, threadId: string) {
    this.#records = new RecordFolder(home, join("attachments", threadId), AttachmentSchema);
  }

  /** Oldest first. */
  list(): Attachment[] {
    return this.#records.all().sort((a, b) => a.id.localeCompare(b.id));
  }

  find(identity: Identity): Attachment | undefined {
    return this.#records.get(keyOf(identity));
  }

  add({ attachmentType, identityKey, payload }: Identity & { readonly payload: unknown }): Attachment {
    if (Buffer.byteLength(JSON.stringify(payload)) > MAX_PAYLOAD_BYTES)
      throw new TiroError(
        `A payload may have at most ${MAX_PAYLOAD_BYTES} bytes. Attach a file's path instead.`,
      );
    const attachment = { id: uuidV7(), attachmentType, identityKey, payload, createdAt: Date.now() };
    this.#records.set(keyOf(attachment), attachment);
    return attachment;
  }

  remove(identity: Identity): void {
    this.#records.remove(keyOf(identity));
  }

  clear(): void {
    this.#records.clear();
  }
}

export function threadsWithAttachment(home: string, identity: Identity): string[] {
  const threadIds = namesIn(join(home, "details", "attachments")).sort();
  return threadIds.filter((threadId) => new Attachments(home, threadId).find(identity));
}

function keyOf({ attachmentType, identityKey }: Identity): string {
  return createHash("sha256")
    .update(JSON.stringify([attachmentType, identityKey]))
    .digest("hex");
}
