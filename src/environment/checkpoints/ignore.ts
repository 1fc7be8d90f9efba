// git's ignore rules, read without git: it may be absent, and starting it costs more than a small snapshot.

/** The text of an ignore file, and the folder that its patterns start from. */
export type IgnoreFile = readonly [base: string, text: string];

interface Rule {
  readonly expression: RegExp;
  readonly isNegated: boolean;
  readonly onlyFolders: boolean;
  /** Where the part of a path starts that it is tried on; undefined if that is the last name. */
  readonly from: number | undefined;
}

const TOKEN = /(?<=^|\/)\*{2,}(?:\/|$)|\*+|\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|./gsu;
const CLASSES = new Map([
  ["alnum", "a-zA-Z0-9"],
  ["alpha", "a-zA-Z"],
  ["digit", "0-9"],
  ["lower", "a-z"],
  ["space", "\\s"],
  ["upper", "A-Z"],
  ["xdigit", "0-9a-fA-F"],
]);
// Each wildcard multiplies the time that a failing match can take, and a command can write these files.
const MAX_WILDCARDS = 4;

export class IgnoreRules {
  readonly #files: readonly IgnoreFile[];
  readonly #outer: IgnoreRules | undefined;
  #rules: readonly Rule[] | undefined;

  /** Later files overrule earlier ones, and all overrule `outer`. */
  constructor(files: readonly IgnoreFile[], outer?: IgnoreRules) {
    this.#files = files;
    this.#outer = outer;
  }

  ignores(path: string, name: string, isFolder: boolean): boolean {
    this.#rules ??= this.#files.flatMap(parse);
    const rule = this.#rules.findLast(
      ({ expression, onlyFolders, from }) =>
        (isFolder || !onlyFolders) && expression.test(from === undefined ? name : path.slice(from)),
    );
    return rule ? !rule.isNegated : (this.#outer?.ignores(path, name, isFolder) ?? false);
  }
}

function parse([base, text]: IgnoreFile): Rule[] {
  return text.split(/\r?\n/).flatMap((line) => {
    const trimmed = line.replace(/^\uFEFF/, "").replace(/(?<![\\ ]) +$/, "");
    const pattern = trimmed.replace(/^!/, "").replace(/\/$/, "");
    const expression = pattern && !trimmed.startsWith("#") && expressionOf(pattern.replace(/^\//, ""));
    if (!expression) return [];
    const from = pattern.includes("/") ? base.length + 1 : undefined;
    return { expression, isNegated: trimmed.startsWith("!"), onlyFolders: trimmed.endsWith("/"), from };
  });
}

/** A pattern that cannot be used ignores nothing, so more is covered. */
function expressionOf(pattern: string): RegExp | undefined {
  const tokens = [...pattern.matchAll(TOKEN)];
  if (tokens.filter(([token]) => token.startsWith("*")).length > MAX_WILDCARDS) return undefined;
  const parts = tokens.map(({ 0: token, index }) =>
    translate(token, index === 0 || pattern[index - 1] === "/"),
  );
  try {
    return new RegExp(`^${parts.join("")}$`, "s");
  } catch {
    return undefined;
  }
}

function translate(token: string, startsName: boolean): string {
  if (token.startsWith("**") && token.endsWith("/")) return "(?:.*/)?";
  if (token.startsWith("*")) return startsName && token.length > 1 ? ".+" : "[^/]*";
  if (token === "?") return "[^/]";
  if (token.startsWith("[") && token.length > 1) {
    const members = token.slice(1, -1).replace(/\[:(\w+):\]/g, (_, name: string) => CLASSES.get(name) ?? "");
    return `(?!/)[${members.replace(/^!/, "^").replace(/^(\^?)\]/, "$1\\]")}]`;
  }
  return token.replace(/^\\(?=.)/s, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
