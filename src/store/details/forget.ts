import { Attachments } from "./attachments.ts";
import { gitRecords } from "./git-details.ts";
import { Sections } from "./sections.ts";

export function forgetDetails(home: string, threadId: string): void {
  gitRecords(home).remove(threadId);
  new Sections(home).takeOut(threadId);
  new Attachments(home, threadId).clear();
}
