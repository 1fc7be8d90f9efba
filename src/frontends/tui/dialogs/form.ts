// Fills in the flat JSON Schema of an MCP elicitation, one field at a time.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { hang, safe, safeLine } from "../layout.ts";
import { dim } from "../style.ts";
import type { Ui } from "../ui.ts";
import { choose, type Option } from "./choice.ts";
import { askText } from "./text-prompt.ts";

const Titled = v.optional(v.array(v.object({ const: v.string(), title: v.optional(v.string()) })));
const Choices = v.object({
  enum: v.optional(v.array(v.string())),
  enumNames: v.optional(v.array(v.string())),
  oneOf: Titled,
  anyOf: Titled,
});
const Field = v.object({
  ...Choices.entries,
  type: v.optional(v.string()),
  title: v.optional(v.string()),
  description: v.optional(v.string()),
  default: v.optional(v.unknown()),
  minimum: v.optional(v.number(), Number.NEGATIVE_INFINITY),
  maximum: v.optional(v.number(), Number.POSITIVE_INFINITY),
  minLength: v.optional(v.number(), 0),
  maxLength: v.optional(v.number(), Number.POSITIVE_INFINITY),
  items: v.optional(Choices),
});
const Form = v.object({
  properties: v.optional(v.record(v.string(), Field), {}),
  required: v.optional(v.array(v.string()), []),
});

interface Asking {
  readonly field: v.InferOutput<typeof Field>;
  readonly title: string;
  readonly isRequired: boolean;
  readonly signal: AbortSignal | undefined;
}

/** Undefined if the user gave up. */
export async function fillForm(
  ui: Ui,
  schema: unknown,
  signal: AbortSignal | undefined,
): Promise<Record<string, unknown> | undefined> {
  const form = v.safeParse(Form, schema);
  if (!form.success) throw new TiroError(`The server's form cannot be read: ${form.issues[0].message}.`);
  const content = new Map<string, unknown>();
  for (const [name, field] of Object.entries(form.output.properties)) {
    const isRequired = form.output.required.includes(name);
    const title = safeLine(field.title ?? name) + (isRequired ? "" : dim("  optional"));
    const value = await askField(ui, { field, title, isRequired, signal });
    if (value === undefined) return undefined;
    if (value !== null) content.set(name, value);
  }
  return Object.fromEntries(content);
}

/** Null if it is left out. */
function askField(ui: Ui, asking: Asking): Promise<unknown> {
  const { field, isRequired } = asking;
  if (field.type === "array") return askSeveral(ui, asking);
  const yesOrNo = [
    { label: "Yes", value: true },
    { label: "No", value: false },
  ];
  const options: Option<unknown>[] = field.type === "boolean" ? yesOrNo : optionsOf(field);
  if (options.length === 0) return askTyped(ui, asking);
  if (!isRequired) options.push({ label: "Leave it out", value: null });
  return pick(
    ui,
    asking,
    options,
    options.findIndex(({ value }) => value === field.default),
  );
}

function pick<Value>(
  ui: Ui,
  asking: Asking,
  options: Option<Value>[],
  selected: number,
): Promise<Value | undefined> {
  const { title, field, signal } = asking;
  const body = (width: number): string[] =>
    field.description ? hang("  ", dim(safe(field.description)), width) : [];
  return choose(ui, { title, body, options, selected, signal });
}

function optionsOf(choices: v.InferOutput<typeof Choices>): Option<string>[] {
  const listed = choices.enum?.map((value, index) => ({ const: value, title: choices.enumNames?.[index] }));
  const all = listed ?? choices.oneOf ?? choices.anyOf ?? [];
  return all.map((choice) => ({ label: safeLine(choice.title ?? choice.const), value: choice.const }));
}

async function askSeveral(ui: Ui, asking: Asking): Promise<string[] | undefined> {
  const all = optionsOf(asking.field.items ?? {});
  const defaults = [asking.field.default].flat();
  const ticked = new Set(all.map(({ value }) => value).filter((value) => defaults.includes(value)));
  for (let selected = 0; ; ) {
    const boxes = all.map(({ label, value }) => ({
      label: `${ticked.has(value) ? "[x]" : "[ ]"} ${label}`,
      value,
    }));
    const picked = await pick<string | null>(
      ui,
      asking,
      [...boxes, { label: "Done", value: null }],
      selected,
    );
    if (picked === undefined) return undefined;
    if (picked === null) return [...ticked];
    if (!ticked.delete(picked)) ticked.add(picked);
    selected = all.findIndex(({ value }) => value === picked);
  }
}

async function askTyped(ui: Ui, asking: Asking): Promise<unknown> {
  const { field, title, signal } = asking;
  const text = await askText(ui, {
    title,
    detail: field.description && safe(field.description),
    initial: String(field.default ?? ""),
    problemWith: (typed) => problemWith(typed, asking),
    signal,
  });
  if (text === "") return null;
  return text !== undefined && isNumeric(field) ? Number(text) : text;
}

function isNumeric({ type }: Asking["field"]): boolean {
  return type === "number" || type === "integer";
}

function problemWith(text: string, { field, isRequired }: Asking): string | undefined {
  if (text === "") return isRequired ? "This field needs an answer." : undefined;
  if (text.length < field.minLength) return `Type at least ${field.minLength} characters.`;
  if (text.length > field.maxLength) return `Type at most ${field.maxLength} characters.`;
  if (!isNumeric(field)) return undefined;
  const number = Number(text);
  if (field.type === "integer" && !Number.isInteger(number)) return "Type a whole number.";
  if (!Number.isFinite(number)) return "Type a number.";
  if (number < field.minimum) return `The least is ${field.minimum}.`;
  return number > field.maximum ? `The most is ${field.maximum}.` : undefined;
}
