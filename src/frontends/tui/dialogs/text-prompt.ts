// A question that is answered by typing.
import { TextField } from "../composer/text-field.ts";
import { hang } from "../layout.ts";
import { bold, CURSOR, cyan, dim, red } from "../style.ts";
import { isCancel } from "../terminal/keys.ts";
import type { Opening, Ui } from "../ui.ts";

/** Its text is already safe to show. */
export interface TextPrompt extends Opening {
  readonly title: string;
  readonly detail?: string;
  readonly initial?: string;
  readonly isSecret?: boolean;
  /** What is wrong with an answer, if anything. */
  problemWith?(text: string): string | undefined;
}

export function askText(ui: Ui, prompt: TextPrompt): Promise<string | undefined> {
  const field = new TextField();
  field.text = prompt.initial ?? "";
  let problem: string | undefined;
  const mark = cyan("› ");
  const masked = (width: number): string =>
    mark + "•".repeat(Math.max(0, Math.min(field.text.length, width - 3))) + CURSOR;

  return ui.open<string>(
    (close) => ({
      render: (width, _height, isReady) => [
        ...hang("  ", bold(prompt.title), width),
        ...(prompt.detail ? hang("  ", dim(prompt.detail), width) : []),
        "",
        ...(prompt.isSecret ? [masked(width)] : field.render(mark, width)),
        ...hang("  ", red(problem ?? ""), width),
        isReady ? dim("  enter confirm · esc back") : "",
      ],
      key(key) {
        const text = field.text.trim();
        problem = key.name === "enter" ? prompt.problemWith?.(text) : undefined;
        if (isCancel(key)) close();
        else if (key.name !== "enter") field.key(key);
        else if (problem === undefined) close(text);
      },
    }),
    prompt,
  );
}
