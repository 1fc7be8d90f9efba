// The messages that wait for a turn of their own.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { MessageQueue, QueuedMessage } from "../../../store/details/queue.ts";
import { codexInput } from "../codex/items.ts";
import { subscribe } from "../codex/subscriber.ts";
import { UserInputSchema } from "../schemas.ts";
import {
  AboutThread,
  type Call,
  type Method,
  type Methods,
  maybeText,
  method,
  Paged,
  shortText,
} from "./method.ts";
import { pageOf } from "./paging.ts";
import { activeSummary } from "./thread-summary.ts";
import { acceptedTurn, checkInputSize } from "./turns.ts";

const PAGE_SIZE = 25;

const input = v.pipe(v.array(UserInputSchema), v.minLength(1));
const AboutMessage = v.object({ ...AboutThread.entries, queuedSubmissionId: v.string() });

export const QUEUE_METHODS: Methods = {
  "thread/queue/list": queueMethod(
    v.object({ ...AboutThread.entries, ...Paged.entries }),
    (params, queue) => {
      const { data, nextCursor } = pageOf(queue.list(), ({ id }) => id, params, PAGE_SIZE);
      return { data: data.map(codexSubmission), nextCursor };
    },
  ),

  "thread/queue/add": queueMethod(
    v.object({ ...AboutThread.entries, input, clientUserMessageId: shortText }),
    (params, queue, { reply, queues }) => {
      checkInputSize(params.input);
      reply({ queuedSubmission: codexSubmission(queue.add(params.input, params.clientUserMessageId)) });
      queues.changed(params.threadId);
    },
  ),

  "thread/queue/update": queueMethod(
    v.object({ ...AboutMessage.entries, input }),
    (params, queue, { reply, queues }) => {
      checkInputSize(params.input);
      reply({ queuedSubmission: codexSubmission(queue.update(params.queuedSubmissionId, params.input)) });
      queues.changed(params.threadId);
    },
  ),

  "thread/queue/delete": queueMethod(AboutMessage, (params, queue, { reply, queues }) => {
    const deleted = queue.remove(params.queuedSubmissionId);
    reply({ deleted });
    if (deleted) queues.changed(params.threadId);
  }),

  "thread/queue/reorder": queueMethod(
    v.object({ ...AboutThread.entries, queuedSubmissionIds: v.array(v.string()) }),
    (params, queue, { reply, queues }) => {
      queue.reorder(params.queuedSubmissionIds);
      reply({});
      queues.changed(params.threadId);
    },
  ),

  "thread/queue/start": queueMethod(
    v.object({ ...AboutThread.entries, queuedSubmissionId: maybeText }),
    async ({ threadId, queuedSubmissionId }, queue, { threads, queues, connection, reply }) => {
      const thread = threads.find(threadId);
      const runner = thread && queues.runnerOf(thread);
      if (!runner) throw new TiroError("The thread is not loaded. Resume it first.");
      if (runner.isBusy) throw new TiroError("thread already has an active or pending turn");
      const message = queuedSubmissionId ? queue.named(queuedSubmissionId) : runner.next();
      if (!message) throw new TiroError("queue is empty");

      if (!thread.subscriberOf(connection)) subscribe(thread, connection);
      await runner.start(message, (turnId) => reply({ turn: acceptedTurn(turnId) }));
      queues.changed(threadId);
    },
  ),
};

/** The thread need not be loaded, or may be loaded in another process. */
function queueMethod<Params extends { readonly threadId: string }>(
  schema: v.GenericSchema<unknown, Params>,
  run: (params: Params, queue: MessageQueue, call: Call) => unknown,
): Method {
  return method(schema, (params, call) =>
    call.threads.inOrder(params.threadId, async () => {
      const { id } = await activeSummary(params.threadId, call);
      return run({ ...params, threadId: id }, call.queues.of(id), call);
    }),
  );
}

function codexSubmission({ id, input, clientId }: QueuedMessage): object {
  return {
    id,
    input: input.map(codexInput),
    clientUserMessageId: clientId,
    responsesapiClientMetadata: null,
  };
}
