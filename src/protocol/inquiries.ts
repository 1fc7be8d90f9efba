// What a thread asks of its front end, other than approvals.
import type { ToolContent } from "./items.ts";

export interface UserQuestion {
  readonly id: string;
  /** A word or two that name it. */
  readonly header: string;
  readonly question: string;
  /** The user may always type an answer instead. */
  readonly options: readonly { readonly label: string; readonly description: string }[];
}

export type Inquiry =
  | { readonly type: "questions"; readonly itemId: string; readonly questions: readonly UserQuestion[] }
  /** An MCP server wants a form filled in, which `schema` describes, or a `url` visited. */
  | {
      readonly type: "elicitation";
      readonly server: string;
      readonly message: string;
      readonly schema?: Readonly<Record<string, unknown>>;
      readonly url?: string;
    }
  /** A call of one of the front end's own tools. */
  | {
      readonly type: "toolCall";
      readonly callId: string;
      readonly tool: string;
      readonly namespace: string | null;
      readonly arguments: unknown;
    };

/** It has the type of its inquiry, or is a refusal. */
export type InquiryAnswer =
  | { readonly type: "questions"; readonly answers: Readonly<Record<string, readonly string[]>> }
  | {
      readonly type: "elicitation";
      readonly action: "accept" | "decline" | "cancel";
      readonly content?: Readonly<Record<string, unknown>>;
    }
  | { readonly type: "toolCall"; readonly success: boolean; readonly content: readonly ToolContent[] }
  | { readonly type: "refused"; readonly message: string };

export type AnswerTo<Asked extends Inquiry> = Extract<InquiryAnswer, { type: Asked["type"] | "refused" }>;
