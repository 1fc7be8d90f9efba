// Emphasis, code and links within one line of Markdown.
import { Marked, type Token } from "@earendil-works/pi-tui";
import { bold, cyan, dim, italic, struck, underline } from "../style.ts";

const MARKUP = /[*_`~[\\]/;

export class InlineStyler {
  readonly #marked = new Marked();

  /** `line` is safe to show. */
  style(line: string): string {
    return MARKUP.test(line) ? styleAll(this.#marked.Lexer.lexInline(line)) : line;
  }
}

function styleAll(tokens: readonly Token[] = []): string {
  return tokens.map(styleOne).join("");
}

function styleOne(token: Token): string {
  switch (token.type) {
    case "strong":
      return bold(styleAll(token.tokens));
    case "em":
      return italic(styleAll(token.tokens));
    case "del":
      // A single tilde means "about" more often than it strikes text out.
      return token.raw.startsWith("~~") ? struck(styleAll(token.tokens)) : token.raw;
    case "codespan":
      return cyan(token.text);
    case "escape":
      return token.text;
    case "link":
    case "image":
      // The address is always in view, so a link cannot pass for another.
      if (!/^!?\[/.test(token.raw)) return underline(token.raw);
      return `${underline(styleAll(token.tokens))} ${dim(`(${token.href})`)}`;
    default:
      return token.raw;
  }
}
