// The syntax tree. `at` is an offset into the program's text.

export type Expression = { readonly at: number } & (
  | { readonly type: "literal"; readonly value: string | bigint | number }
  | { readonly type: "name"; readonly name: string }
  | { readonly type: "list" | "tuple" | "f-string"; readonly items: readonly Expression[] }
  | { readonly type: "dict"; readonly entries: readonly Entry[] }
  | { readonly type: "conversion"; readonly operand: Expression; readonly isRepr: boolean }
  | { readonly type: "unary"; readonly operator: string; readonly operand: Expression }
  | {
      readonly type: "binary";
      readonly operator: string;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly type: "conditional";
      readonly test: Expression;
      readonly yes: Expression;
      readonly no: Expression;
    }
  | { readonly type: "attribute"; readonly owner: Expression; readonly name: string }
  | { readonly type: "index"; readonly owner: Expression; readonly index: Expression }
  | {
      readonly type: "slice";
      readonly owner: Expression;
      readonly bounds: readonly (Expression | undefined)[];
    }
  | { readonly type: "call"; readonly callee: Expression; readonly args: readonly Argument[] }
  | { readonly type: "function"; readonly definition: Definition }
  | Comprehension
);

export interface Entry {
  readonly key: Expression;
  readonly value: Expression;
}

export interface Comprehension {
  readonly type: "comprehension";
  /** Set when it makes a dict. */
  readonly key: Expression | undefined;
  readonly value: Expression;
  readonly clauses: readonly Clause[];
  readonly locals: ReadonlySet<string>;
}

export type Clause =
  | { readonly type: "for"; readonly target: Expression; readonly source: Expression }
  | { readonly type: "if"; readonly test: Expression };

export type Argument =
  | { readonly kind: "positional" | "*" | "**"; readonly value: Expression }
  | { readonly kind: "named"; readonly name: string; readonly value: Expression };

export interface Parameter {
  readonly kind: "ordinary" | "named-only" | "*" | "**";
  readonly name: string;
  readonly annotation: Expression | undefined;
  readonly fallback: Expression | undefined;
}

export interface Definition {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly returns: Expression | undefined;
  readonly body: readonly Statement[];
  readonly locals: ReadonlySet<string>;
}

export type Statement = { readonly at: number } & (
  | { readonly type: "expression"; readonly value: Expression }
  | { readonly type: "assign"; readonly target: Expression; readonly value: Expression }
  | {
      readonly type: "update";
      readonly operator: string;
      readonly target: Expression;
      readonly value: Expression;
    }
  | { readonly type: "if"; readonly branches: readonly Branch[] }
  | {
      readonly type: "for";
      readonly target: Expression;
      readonly source: Expression;
      readonly body: readonly Statement[];
    }
  | { readonly type: "return"; readonly value: Expression | undefined }
  | { readonly type: "break" | "continue" | "pass" }
);

export interface Branch {
  /** Undefined for `else`. */
  readonly test: Expression | undefined;
  readonly body: readonly Statement[];
}

export interface Program {
  readonly body: readonly Statement[];
  readonly locals: ReadonlySet<string>;
  /** Each use of a name that the program does not define. */
  readonly freeNames: readonly { readonly name: string; readonly at: number }[];
}
