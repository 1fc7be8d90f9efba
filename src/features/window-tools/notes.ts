import * as v from "valibot";
import { tokensOfText } from "../../context/tokens.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import { ToolError } from "../../tools/tool.ts";

const MAX_NOTES = 50;
const LEGAL_NAME = /^[^\p{C}]{1,80}$/u;
const Names = v.array(v.string());

/** The model's own notes. Each is stored by itself, so that a change to one does not store all again. */
export class Notes {
  readonly #context: FeatureContext;

  constructor(context: FeatureContext) {
    this.#context = context;
  }

  write(name: string, text: string): string {
    if (!LEGAL_NAME.test(name)) throw new ToolError("A note's name is one line of at most 80 characters.");
    // A longer one could not be read back whole.
    const limit = this.#context.model.toolOutputTokenLimit;
    if (tokensOfText(text) > limit)
      throw new ToolError(`A note holds at most ${limit} tokens. Split this one.`);
    const others = this.#names().filter((other) => other !== name);
    if (text !== "" && others.length >= MAX_NOTES)
      throw new ToolError(`There are ${MAX_NOTES} notes already. Remove one first.`);

    this.#context.saveState(`note:${name}`, text);
    this.#context.saveState("notes", text === "" ? others : [...others, name]);
    return text === "" ? "Note removed." : "Note saved.";
  }

  read(name: string): string {
    const text = this.#context.readState(`note:${name}`);
    if (typeof text === "string" && text !== "") return text;
    throw new ToolError(`There is no such note. ${this.index() ?? "You have none."}`);
  }

  index(): string | undefined {
    const names = this.#names().map((name) => JSON.stringify(name));
    return names.length > 0 ? `Your notes, which read_note reads: ${names.join(", ")}` : undefined;
  }

  #names(): string[] {
    const names = this.#context.readState("notes");
    return v.is(Names, names) ? names : [];
  }
}
