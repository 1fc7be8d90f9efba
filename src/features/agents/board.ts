// The message board: posts that every agent of one tree can read. Those at work get a notice of each.
import { headOf } from "../../context/truncate.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Call } from "./call.ts";
import { ROOT } from "./paths.ts";
import { messageText } from "./wording.ts";

const NOTICE_BYTES = 1024;
const LISTED = { posts: 30, bytes: 200 };

export function post(call: Call, { message }: { message: string }): object {
  const { tree, caller } = call;
  const text = call.fitted(message);
  call.countMessage();
  tree.ledger.add({ type: "post", author: caller.path, text });
  const number = tree.ledger.all("post").length;

  const atWork = tree.below(ROOT).filter(({ isBusy }) => isBusy);
  for (const to of [ROOT, ...atWork.map(({ path }) => path)].filter((path) => path !== caller.path))
    tree.mailbox.send(to, "notice", noticeOf(call, to, number, text));
  return { post: number };
}

export function read({ tree }: Call, { post: number }: { post?: number }): object {
  const posts = tree.ledger
    .all("post")
    .map(([, { author, text }], index) => ({ post: index + 1, author, text }));
  if (number === undefined)
    return {
      posts: posts.slice(-LISTED.posts).map((one) => ({ ...one, text: startOf(one.text, LISTED.bytes) })),
    };
  const found = posts[number - 1];
  if (!found) throw new ToolError(`There is no post ${number}. The board has ${posts.length}.`);
  return found;
}

function noticeOf({ tree, caller }: Call, to: string, number: number, text: string): string {
  const notice = (body: string): string => messageText(caller.path, to, `Board post ${number}: ${body}`);
  if (Buffer.byteLength(notice(text)) <= NOTICE_BYTES) return notice(text);

  const reason = `its notice to ${to} is over ${NOTICE_BYTES} bytes`;
  tree.shared.report.decide({
    kind: "mail",
    by: "code",
    outcome: "shortened",
    subject: `post ${number}`,
    reason,
  });
  const pointer = `… (read_board has the whole of post ${number})`;
  return notice(startOf(text, NOTICE_BYTES - Buffer.byteLength(notice(pointer))) + pointer);
}

function startOf(text: string, bytes: number): string {
  return headOf(Buffer.from(text), Math.max(bytes, 0)).toString();
}
