// Splits PowerShell and cmd scripts into commands. It serves only to restrict, so where it cannot tell an
// expression from a command it reports a command.
import { UNKNOWN } from "./words.ts";

export interface WindowsScript {
  readonly commands: readonly (readonly string[])[];
  /** False if a quote or a bracket is left open, or closes nothing. */
  readonly isWellFormed: boolean;
}

interface Dialect {
  readonly escape: string;
  readonly separators: string;
  readonly closers: Readonly<Record<string, string>>;
}

const POWERSHELL: Dialect = { escape: "`", separators: ";|&\n\r", closers: { "(": ")", "{": "}" } };
const CMD: Dialect = { escape: "^", separators: "|&\n\r", closers: { "(": ")" } };

/** After one of these words a new command starts. */
const LEADS_TO_COMMAND = /^(\.|return|throw|exit|do|else|\0?[-+*/]?=)$/i;

/** The script or an open bracket, with the command that is being read in it. */
interface Frame {
  readonly closer: string | undefined;
  words: string[];
  word: string | undefined;
  isInString: boolean;
}

export function splitWindowsScript(script: string, language: "powershell" | "cmd"): WindowsScript {
  if (language === "cmd") return new Splitter(script, CMD).split();
  // PowerShell takes typographic quotes and dashes for the plain ones.
  const plain = script
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[–—―]/g, "-");
  return new Splitter(plain, POWERSHELL).split();
}

class Splitter {
  readonly #text: string;
  readonly #dialect: Dialect;
  readonly #commands: string[][] = [];
  readonly #outerFrames: Frame[] = [];
  #frame: Frame = { closer: undefined, words: [], word: undefined, isInString: false };
  #at = 0;
  #isWellFormed = true;

  constructor(text: string, dialect: Dialect) {
    this.#text = text;
    this.#dialect = dialect;
  }

  split(): WindowsScript {
    while (this.#at < this.#text.length) {
      if (this.#dialect === POWERSHELL ? this.#readPowerShellForm() : this.#readCmdForm()) continue;
      const character = this.#text.charAt(this.#at++);
      if (this.#frame.isInString) this.#readInString(character);
      else this.#readInCode(character);
    }
    if (this.#outerFrames.length > 0 || this.#frame.isInString) this.#isWellFormed = false;
    while (this.#outerFrames.length > 0) this.#close();
    this.#endCommand();
    return { commands: this.#commands, isWellFormed: this.#isWellFormed };
  }

  #readPowerShellForm(): boolean {
    if (this.#take(/\$\(/y)) return this.#open(")");
    if (this.#take(/\$(\{[^}]*\}?|[\w:?]+)/y)) return this.#append(UNKNOWN);
    if (this.#frame.isInString) return false;
    if (this.#take(/<#.*?(#>|$)/sy)) return this.#endWord();
    if (this.#frame.word === undefined && this.#take(/#[^\r\n]*/y)) return true;

    const quoted = this.#take(/@'\s*?\n(.*?)(\n'@|$)/sy) ?? this.#take(/'([^']*(?:''[^']*)*)('|$)/y);
    if (quoted) {
      this.#isWellFormed &&= quoted[2] !== "";
      return this.#append((quoted[1] ?? "").replaceAll("''", "'"));
    }
    return this.#readHereString() || this.#skipRedirection();
  }

  /** `@" … "@`, in which a quote ends nothing but `$( … )` still runs. */
  #readHereString(): boolean {
    const [, body, closer] = this.#take(/@"\s*?\n(.*?)(\n"@|$)/sy) ?? [];
    if (body === undefined) return false;
    this.#isWellFormed &&= closer !== "";
    const substitutions = body.split("$(").slice(1);
    for (const rest of substitutions) {
      for (const words of new Splitter(rest, POWERSHELL).split().commands) this.#commands.push([...words]);
    }
    return this.#append(substitutions.length > 0 ? UNKNOWN : body);
  }

  #readCmdForm(): boolean {
    if (this.#take(/%\w+%/y)) return this.#append(UNKNOWN);
    if (this.#frame.isInString) return false;
    const startsCommand = this.#frame.words.length === 0;
    if (startsCommand && this.#frame.word === undefined) {
      const condition = /@|if\s+(\/i\s+)?(not\s+)?((exist|defined|errorlevel)\s+\S+|[^\s=]+\s*==\s*\S+)/iy;
      if (this.#take(condition)) return true;
    }
    // Switches need no space before them: `del/f`, `rd /s/q`.
    const mayEndAtSlash = startsCommand ? /^\w+$/ : /^\/\w$/;
    if (this.#text[this.#at] === "/" && mayEndAtSlash.test(this.#frame.word ?? "")) this.#endWord();
    return this.#skipRedirection();
  }

  #skipRedirection(): boolean {
    const redirection = /[\d*]?(>&\d|(>>?|<)[ \t]*[^\s;|&(){}"'$]*)/y;
    return this.#frame.word === undefined && this.#take(redirection) !== undefined;
  }

  #readInString(character: string): void {
    if (character === '"') this.#frame.isInString = false;
    else if (character === "`" && this.#dialect === POWERSHELL) this.#append(this.#text.charAt(this.#at++));
    else this.#append(character);
  }

  #readInCode(character: string): void {
    const { escape: escapeMark, separators, closers } = this.#dialect;
    const closer = closers[character];
    if (character === escapeMark) this.#readEscaped();
    else if (separators.includes(character)) this.#endCommand();
    else if (/\s/.test(character)) this.#endWord();
    else if (closer) this.#open(closer);
    else if (character === this.#frame.closer) this.#close();
    else if (Object.values(closers).includes(character)) {
      this.#isWellFormed = false;
      this.#endCommand();
    } else if (character === '"') {
      this.#append("");
      this.#frame.isInString = true;
    } else if (character === "=" && this.#isAssignment()) this.#endCommand();
    else this.#append(character);
  }

  #readEscaped(): void {
    if (!this.#take(/\r?\n/y)) this.#append(this.#text.charAt(this.#at++));
    else if (this.#dialect === POWERSHELL) this.#endWord();
  }

  /** Whether what stands before an `=` is a variable, or a key of a hash table. */
  #isAssignment(): boolean {
    const { words, word, closer } = this.#frame;
    if (words.length !== 1) return words.length === 0;
    return words[0]?.includes(UNKNOWN) || (closer === "}" && word === undefined);
  }

  #open(closer: string): true {
    if (!this.#frame.isInString) this.#endWord();
    this.#outerFrames.push(this.#frame);
    this.#frame = { closer, words: [], word: undefined, isInString: false };
    return true;
  }

  #close(): void {
    this.#endCommand();
    const { closer } = this.#frame;
    this.#frame = this.#outerFrames.pop() ?? this.#frame;
    // A statement may follow a block with nothing between them, as after `if ($x) { … }`.
    const isStatement = /^(if|elseif|for|foreach|while|switch|function|try|catch|finally)?$/i;
    if (closer === "}" && isStatement.test(this.#frame.words[0] ?? "")) this.#endCommand();
    else this.#append(UNKNOWN);
  }

  #append(text: string): true {
    this.#frame.word = (this.#frame.word ?? "") + text;
    return true;
  }

  #endWord(): true {
    const { word, words } = this.#frame;
    this.#frame.word = undefined;
    if (word === undefined) return true;
    const mayLead = words.length === 0 || words[0] === "for";
    const isLoopSource = words[0] === UNKNOWN && word.toLowerCase() === "in";
    if (isLoopSource || (mayLead && LEADS_TO_COMMAND.test(word))) this.#frame.words = [];
    else words.push(word);
    return true;
  }

  #endCommand(): void {
    this.#endWord();
    if (this.#frame.words.length > 0) this.#commands.push(this.#frame.words);
    this.#frame.words = [];
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text) ?? undefined;
    if (match) this.#at = pattern.lastIndex;
    return match;
  }
}
