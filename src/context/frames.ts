// Text from a file, a command or another model must not be able to end its frame, and so pass for the user's words.

export function withoutClosingTag(tag: string, text: string): string {
  return text.replaceAll(`</${tag}`, `<\\/${tag}`);
}

export function framed(tag: string, body: string): string {
  return `<${tag}>\n${withoutClosingTag(tag, body)}\n</${tag}>`;
}
