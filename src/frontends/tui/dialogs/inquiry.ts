// The model's questions, and an MCP server's requests.
import type { Inquiry, InquiryAnswer, UserQuestion } from "../../../protocol/inquiries.ts";
import { hang, safe, safeLine } from "../layout.ts";
import { dim, underline } from "../style.ts";
import type { Opening, Ui } from "../ui.ts";
import { choose, type Option } from "./choice.ts";
import { fillForm } from "./form.ts";
import { askText } from "./text-prompt.ts";

type Elicitation = Extract<Inquiry, { type: "elicitation" }>;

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
  const answers = new Map<string, string[]>();
  for (const [index, question] of questions.entries()) {
    const counter = questions.length > 1 ? dim(`  ${index + 1} of ${questions.length}`) : "";
    const title = safeLine(question.header || "Question") + counter;
    const answer = await askQuestion(ui, title, question, { ...opening, isUnasked: index === 0 });
    if (answer === undefined) break;
    answers.set(question.id, [answer]);
  }
  if (answers.size === 0) return { type: "refused", message: "The user chose not to answer." };
  return { type: "questions", answers: Object.fromEntries(answers) };
}

async function askQuestion(
  ui: Ui,
  title: string,
  asked: UserQuestion,
  opening: Opening,
): Promise<string | undefined> {
  const question = safe(asked.question);
  if (asked.options.length === 0) return askText(ui, { title, detail: question, ...opening });
  const options: Option<string | null>[] = [
    ...asked.options.map(({ label, description }) => ({
      label: safeLine(label),
      detail: safeLine(description),
      value: label,
    })),
    { label: "Something else", detail: "Type your own answer", value: null },
  ];
  const body = (width: number): string[] => hang("  ", question, width);
  for (let { isUnasked } = opening; ; isUnasked = false) {
    const picked = await choose(ui, { title, body, options, escapeHint: "skip", ...opening, isUnasked });
    if (picked !== null) return picked;
    const typed = await askText(ui, { title, detail: question, signal: opening.signal });
    if (typed) return typed;
  }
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
        key: "y",
      },
      { label: "Decline", value: "decline" as const, key: "n" },
    ],
    ...opening,
    isUnasked: true,
  });
  if (action !== "accept" || !schema) return { type: "elicitation", action: action ?? "cancel" };
  const content = await fillForm(ui, schema, opening.signal);
  return content ? { type: "elicitation", action, content } : { type: "elicitation", action: "cancel" };
}
