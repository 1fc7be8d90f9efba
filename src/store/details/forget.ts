import { Attachments } from "./attachments.ts";
import { gitRecords } from "./git-details.ts";
import { Projects } from "./projects.ts";
import { MessageQueue } from "./queue.ts";
import { ReadStates } from "./read-states.ts";
import { Sections } from "./sections.ts";

export function forgetDetails(home: string, threadId: string): void {
  gitRecords(home).remove(threadId);
  new Sections(home).takeOut(threadId);
  new Attachments(home, threadId).clear();
  new MessageQueue(home, threadId).clear();
  new Projects(home).assign(threadId, null);
  new ReadStates(home).forget(threadId);
}
