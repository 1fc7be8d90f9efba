// Lists every command that a script may run, at any depth and behind any known wrapper.
import { type Command, forEachChild, type Pipeline, type SyntaxNode } from "unbash";
import { unlessTooDeep } from "../../base/nesting.ts";
import { parseScript } from "./parse-script.ts";
import { inlineInput, printedBy } from "./standard-input.ts";
import { windowsName } from "./windows-names.ts";
import { splitWindowsScript } from "./windows-script.ts";
import { programName, UNKNOWN, wordText } from "./words.ts";
import type { Language, Wrapped } from "./wrapped.ts";
import { unwrap } from "./wrappers.ts";

const MAX_WRAPPERS = 32;
const MAX_SYNTAX_DEPTH = 400;
/** How much text may be read again inside expansions and wrappers, some of which can be taken in two ways at every level. */
const REREAD_ALLOWANCE = 200_000;
const REREADS_PER_CHARACTER = 8;

const DOWNLOADERS = ["curl", "wget", "fetch", "invoke-webrequest", "invoke-restmethod"];

export interface FoundCommand {
  /** The program's name in lower case, without its folder; on Windows, the cmdlet behind an alias. */
  readonly name: string;
  readonly words: readonly string[];
  readonly isWindows: boolean;
}

export interface Findings {
  readonly commands: FoundCommand[];
  hasErrors: boolean;
  /** The search gave up somewhere, so the script may run anything. */
  isTooDeep: boolean;
  /** The most wrappers that stand around any one command. */
  wrapperDepth: number;
  /** A shell is given something downloaded as its script. */
  runsDownload: boolean;
}

interface Context {
  /** The text that the positions in the syntax tree refer to. */
  readonly source: string;
  readonly wrappers: number;
  readonly isWindows: boolean;
  /** What arrives on standard input, where the script spells it out. */
  readonly input: string | undefined;
  /** Whether a download reaches the command, by a pipe or a substitution. */
  readonly isFedByDownload: boolean;
}

export function findCommands(script: string, language: Language): Findings {
  const search = new Search(REREAD_ALLOWANCE + script.length * REREADS_PER_CHARACTER);
  const context = { source: script, wrappers: 0, isWindows: false, input: undefined, isFedByDownload: false };
  const findings = unlessTooDeep(() => {
    search.script(script, language, context);
    return search.findings;
  });
  return findings ?? { ...search.findings, isTooDeep: true };
}

class Search {
  readonly findings: Findings = {
    commands: [],
    hasErrors: false,
    isTooDeep: false,
    wrapperDepth: 0,
    runsDownload: false,
  };
  #allowance: number;
  #syntaxDepth = 0;
  #downloads = 0;

  constructor(allowance: number) {
    this.#allowance = allowance;
  }

  script(text: string, language: Language, context: Context): void {
    if (language === "bash") {
      const script = parseScript(text);
      if (script) this.#visit(script, { ...context, source: text, isWindows: false });
      else this.findings.isTooDeep = true;
      return;
    }
    const { commands, isWellFormed } = splitWindowsScript(text, language);
    this.findings.hasErrors ||= !isWellFormed;
    for (const words of commands) this.#run(words, { ...context, isWindows: true });
  }

  #visit(node: SyntaxNode, context: Context): void {
    // The parser reads an expansion's text again at each level that it is nested in.
    const isReread = /(Expansion|Substitution|ExtendedGlob)$/.test(node.type);
    if (isReread) this.#allowance -= node.end - node.pos;
    if (this.#syntaxDepth === MAX_SYNTAX_DEPTH || (isReread && this.#allowance < 0)) {
      this.findings.isTooDeep = true;
      return;
    }
    this.#syntaxDepth++;
    this.#noteErrors(node);
    if (node.type === "Command") this.#visitCommand(node, context);
    else if (node.type === "Pipeline") this.#visitPipeline(node, context);
    else {
      const inner = contextInside(node, context);
      forEachChild(node, (child) => this.#visit(child, inner));
    }
    this.#syntaxDepth--;
  }

  #noteErrors(node: SyntaxNode): void {
    // The parser leaves a substitution without its script where it gives up.
    const isSubstitution = node.type.endsWith("CommandExpansion") || node.type === "ProcessSubstitution";
    if (isSubstitution && "script" in node && !node.script) this.findings.isTooDeep = true;
    if (node.type !== "Script" || !node.errors?.length) return;
    this.findings.hasErrors = true;
    this.findings.isTooDeep ||= node.errors.some(({ message }) => message.endsWith("depth exceeded"));
  }

  #visitPipeline(pipeline: Pipeline, context: Context): void {
    const downloadsBefore = this.#downloads;
    let { input } = context;
    for (const stage of pipeline.commands) {
      const isFedByDownload = context.isFedByDownload || this.#downloads > downloadsBefore;
      this.#visit(stage, { ...context, input, isFedByDownload });
      input = stage.type === "Command" ? printedBy(stage, input) : undefined;
    }
  }

  #visitCommand(command: Command, context: Context): void {
    const downloadsBefore = this.#downloads;
    forEachChild(command, (child) => this.#visit(child, context));
    if (!command.name) return;
    // The parser drops the bracket of `name (word` without an error.
    this.findings.hasErrors ||= /^[ \t]*\(/.test(context.source.slice(command.name.end));
    this.#run([command.name, ...command.args].map(wordText), {
      ...context,
      input: inlineInput(command.redirects) ?? context.input,
      isFedByDownload: context.isFedByDownload || this.#downloads > downloadsBefore,
    });
  }

  #run(words: readonly string[], context: Context): void {
    const [program, ...args] = words;
    if (program === undefined) return;
    const { isWindows, wrappers } = context;
    const name = isWindows ? windowsName(program) : programName(program);
    this.findings.commands.push({ name, words, isWindows });
    this.findings.wrapperDepth = Math.max(this.findings.wrapperDepth, wrappers);
    if (DOWNLOADERS.includes(name)) this.#downloads++;
    // In PowerShell a leading variable starts an expression, never a command.
    if (isWindows && name === UNKNOWN) return;
    for (const wrapped of unwrap(name, args)) this.#enter(wrapped, { ...context, wrappers: wrappers + 1 });
  }

  #enter(wrapped: Wrapped, context: Context): void {
    if (wrapped.type === "command") {
      if (this.#mayEnter(wrapped.words.join(" "), context)) this.#run(wrapped.words, context);
      return;
    }
    const readsInput = wrapped.type === "input";
    const text = readsInput ? (context.input ?? UNKNOWN) : wrapped.text;
    this.findings.runsDownload ||= context.isFedByDownload && text.startsWith(UNKNOWN);
    if (text === UNKNOWN || !this.#mayEnter(text, context)) return;
    this.script(text, wrapped.language, readsInput ? { ...context, input: undefined } : context);
  }

  #mayEnter(text: string, context: Context): boolean {
    this.#allowance -= text.length;
    const mayEnter = context.wrappers <= MAX_WRAPPERS && this.#allowance >= 0;
    this.findings.isTooDeep ||= !mayEnter;
    return mayEnter;
  }
}

function contextInside(node: SyntaxNode, context: Context): Context {
  if (node.type === "Redirected") return { ...context, input: inlineInput(node.redirects) ?? context.input };
  return node.type === "Script" && node.source !== undefined ? { ...context, source: node.source } : context;
}
