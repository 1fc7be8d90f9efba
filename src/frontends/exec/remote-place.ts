// `tiro exec --remote`.
import { resolve } from "node:path";
import type { Client } from "../../protocol/client.ts";
import type { Event } from "../../protocol/events.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { Arguments } from "../cli/arguments.ts";
import { inlineImage } from "../common/inline-image.ts";
import { checkMayWorkOutsideGit, type Place } from "./place.ts";

const NOBODY = "nobody is there to answer";

export async function remotePlace(args: Arguments, request: ConfigRequest, client: Client): Promise<Place> {
  const config = { ...request, cwd: resolve(request.cwd) };
  if (args.has("trust")) await client.request("trustProject", { config });
  const { cwd, projectRoot, isGitRepository, settings } = await client.request("readSetup", { config });
  if (!isGitRepository && !args.has("environment")) checkMayWorkOutsideGit(args);
  return {
    cwd,
    projectRoot,
    display: {
      hideReasoning: settings.hide_agent_reasoning === true,
      showRawReasoning: settings.show_raw_agent_reasoning === true,
    },
    imageInput: inlineImage,
    open: async (threadRequest) => unattended(await client.startThread(config, threadRequest)),
  };
}

/** A thread that another client opened in the server still asks questions, and would wait for ever. */
function unattended(thread: ThreadHandle): ThreadHandle {
  return {
    get info() {
      return thread.info;
    },
    events: refusingQuestions(thread),
    submit: (op) => thread.submit(op),
    request: (name, params) => thread.request(name, params),
  };
}

async function* refusingQuestions(thread: ThreadHandle): AsyncGenerator<Event> {
  for await (const event of thread.events) {
    if (event.type === "approvalRequested") {
      const answer = { type: "decline", note: NOBODY } as const;
      thread.submit({ type: "answerApproval", requestId: event.request.id, answer });
    }
    if (event.type === "inquiryRequested" && event.inquiry.type !== "toolCall") {
      const answer = { type: "refused", message: NOBODY } as const;
      thread.submit({ type: "answerInquiry", requestId: event.requestId, answer });
    }
    yield event;
  }
}
