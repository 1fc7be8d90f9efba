// The model's questions, and an MCP server's requests.
import type { Inquiry, InquiryAnswer, UserQuestion } from "../../../protocol/inquiries.ts";
import { hang, safe, safeLine } from "../layout.ts";
import { dim, underline } from "../style.ts";
import type { Opening, Ui } from "../ui.ts";
import { choose, type Option } from "./choice.ts";
import { fillForm } from "./form.ts";
import { askText } from "./text-prompt.ts";

type Elicitation = Extract<Inquiry, { type: "elicitation" }>;
type Reply = readonly string[] | "skip" | "back";
/** With no label, the user has an answer of their own. */
type Picked = { readonly label?: string; readonly hasNote?: boolean } | "skip" | "back";

interface Question {
  readonly title: string;
  readonly asked: UserQuestion;
  readonly canGoBack: boolean;
}

export async function askInquiry(ui: Ui, inquiry: Inquiry, opening: Opening): Promise<InquiryAnswer> {
  if (inquiry.type === "questions") return askQuestions(ui, inquiry.questions, opening);
  if (inquiry.type === "elicitation") return elicit(ui, inquiry, opening);
  return { type: "refused", message: "The terminal UI cannot answer this kind of request." };
}

async function askQuestions(
  ui: Ui,
  questions: readonly UserQuestion[],
  opening: Opening,
): Promise<InquiryAnswer> {
  const answers = new Map<string, readonly string[]>();
  let isUnasked = true;
  for (let index = 0, asked = questions[0]; asked; asked = questions[index]) {
    const counter = questions.length > 1 ? dim(`  ${index + 1} of ${questions.length}`) : "";
    const title = safeLine(asked.header || "Question") + counter;
    const reply = await askQuestion(ui, { title, asked, canGoBack: index > 0 }, { ...opening, isUnasked });
    if (reply === undefined) break;
    if (reply === "skip") answers.delete(asked.id);
    else if (reply !== "back") answers.set(asked.id, reply);
    index += reply === "back" ? -1 : 1;
    isUnasked = false;
  }
  if (answers.size === 0) return { type: "refused", message: "The user chose not to answer." };
  return { type: "questions", answers: Object.fromEntries(answers) };
}

async function askQuestion(ui: Ui, question: Question, opening: Opening): Promise<Reply | undefined> {
  const { title, asked } = question;
  if (asked.options.length === 0) {
    const typed = await askText(ui, { title, detail: safe(asked.question), ...opening });
    return typed === undefined ? undefined : [typed];
  }
  for (let { isUnasked } = opening; ; isUnasked = false) {
    const picked = await pickAnswer(ui, question, { ...opening, isUnasked });
    if (typeof picked !== "object") return picked;
    const reply = await replyOf(ui, question, picked, opening.signal);
    if (reply) return reply;
  }
}

/** Undefined if the user went back to the list. */
async function replyOf(
  ui: Ui,
  { title, asked }: Question,
  { label, hasNote }: Extract<Picked, object>,
  signal: AbortSignal | undefined,
): Promise<string[] | undefined> {
  if (label === undefined) {
    const own = await askText(ui, { title, detail: safe(asked.question), signal });
    return own ? [own] : undefined;
  }
  const note = hasNote ? await askText(ui, { title, detail: `A note on ${safeLine(label)}`, signal }) : "";
  if (note === undefined) return undefined;
  return note === "" ? [label] : [label, `user_note: ${note}`];
}

function pickAnswer(
  ui: Ui,
  { title, asked, canGoBack }: Question,
  opening: Opening,
): Promise<Picked | undefined> {
  const options: Option<Picked>[] = asked.options.map(({ label, description }) => ({
    label: safeLine(label),
    detail: safeLine(description),
    value: { label },
  }));
  const back = { action: "list.move_left", value: "back", hint: "back" } as const;
  return choose<Picked>(ui, {
    title,
    body: (width) => hang("  ", safe(asked.question), width),
    options: [...options, { label: "Something else", detail: "Type your own answer", value: {} }],
    variant: {
      hint: "add a note",
      of: (value) => (typeof value === "object" ? { ...value, hasNote: true } : value),
    },
    unlisted: [{ action: "chat.skip_question", value: "skip" }, ...(canGoBack ? [back] : [])],
    escapeHint: "skip",
    ...opening,
  });
}

async function elicit(
  ui: Ui,
  { server, message, url, schema }: Elicitation,
  opening: Opening,
): Promise<InquiryAnswer> {
  const hasFields = Object.keys(schema?.properties ?? {}).length > 0;
  const accept = hasFields ? "Fill in the form" : "Accept";
  const action = await choose(ui, {
    title: `The server ${safeLine(server)} asks`,
    body: (width) => [
      ...hang("  ", safe(message), width),
      ...(url === undefined ? [] : ["", ...hang("  ", underline(safeLine(url)), width)]),
    ],
    options: [
      {
        label: url === undefined ? accept : "I have opened this address",
        value: "accept" as const,
        action: "approval.approve",
      },
      { label: "Decline", value: "decline" as const, action: "approval.deny" },
    ],
    unlisted: [{ action: "approval.cancel" }, { action: "approval.decline" }],
    ...opening,
    isUnasked: true,
  });
  if (action !== "accept" || !schema) return { type: "elicitation", action: action ?? "cancel" };
  const content = await fillForm(ui, schema, opening.signal);
  return content ? { type: "elicitation", action, content } : { type: "elicitation", action: "cancel" };
}
