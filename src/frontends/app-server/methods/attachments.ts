import * as v from "valibot";
import { type Attachment, Attachments, threadsWithAttachment } from "../../../store/details/attachments.ts";
import { NoSuchThreadError } from "../../../store/find-thread.ts";
import { seconds } from "../codex/shapes.ts";
import { type Call, type Method, type Methods, maybeFlag, method, Paged, shortText } from "./method.ts";
import { pageOf } from "./paging.ts";
import { byId, storedSummary } from "./thread-summary.ts";

const Identity = v.object({ attachmentType: shortText, identityKey: shortText });
const OfThread = v.object({ threadId: v.string(), ...Identity.entries });

export const ATTACHMENT_METHODS: Methods = {
  "thread/attachment/list": attachmentMethod(
    v.object({ threadId: v.string(), ...Paged.entries }),
    (params, attachments) => {
      const { data, nextCursor } = pageOf(attachments.list(), ({ id }) => id, params);
      return { data: data.map(codexAttachment), nextCursor };
    },
  ),

  "thread/attachment/add": attachmentMethod(
    v.object({ ...OfThread.entries, payload: v.nonOptional(v.unknown()) }),
    (params, attachments, call) => {
      const existing = attachments.find(params);
      const attachment = existing ?? attachments.add(params);
      call.reply({ outcome: existing ? "existing" : "created", attachment: codexAttachment(attachment) });
      if (!existing) announce("created", params.threadId, attachment, call);
    },
  ),

  "thread/attachment/remove": attachmentMethod(OfThread, (params, attachments, call) => {
    const attachment = attachments.find(params);
    attachments.remove(params);
    call.reply({});
    if (attachment) announce("deleted", params.threadId, attachment, call);
  }),

  "thread/attachmentOwner/list": method(
    v.object({ ...Identity.entries, ...Paged.entries, archived: maybeFlag }),
    async (params, call) => {
      const found = await Promise.all(
        threadsWithAttachment(call.homes.tiro, params).map((threadId) => ownerOf(threadId, call)),
      );
      const owners = found.flat().filter(({ archived }) => archived === (params.archived ?? archived));
      const { data, nextCursor } = pageOf(owners, ({ threadId }) => threadId, params);
      return { data, nextCursor };
    },
  ),
};

export function copyAttachments(fromThreadId: string, toThreadId: string, { homes }: Call): void {
  const copies = new Attachments(homes.tiro, toThreadId);
  for (const attachment of new Attachments(homes.tiro, fromThreadId).list()) copies.add(attachment);
}

function attachmentMethod<Params extends { readonly threadId: string }>(
  schema: v.GenericSchema<unknown, Params>,
  run: (params: Params, attachments: Attachments, call: Call) => unknown,
): Method {
  return method(schema, (params, call) =>
    call.threads.inOrder(params.threadId, async () => {
      const { id } = await storedSummary(params.threadId, call);
      return run(params, new Attachments(call.homes.tiro, id), call);
    }),
  );
}

/** None for a thread that Codex has deleted from its own home. */
async function ownerOf(
  threadId: string,
  { engine }: Call,
): Promise<{ threadId: string; archived: boolean }[]> {
  try {
    const { isArchived } = await engine.request("describeThread", { query: byId(threadId) });
    return [{ threadId, archived: isArchived }];
  } catch (error) {
    if (error instanceof NoSuchThreadError) return [];
    throw error;
  }
}

function announce(
  operation: "created" | "deleted",
  threadId: string,
  attachment: Attachment,
  call: Call,
): void {
  const { id: attachmentId, attachmentType, identityKey } = attachment;
  call.broadcast("thread/attachment/updated", {
    threadId,
    attachmentType,
    identityKey,
    attachmentId,
    operation,
  });
}

function codexAttachment(attachment: Attachment): object {
  return { ...attachment, createdAt: seconds(attachment.createdAt) };
}
