// Simple TeX formulas as Unicode. Whatever is not wholly understood stays as it was written.

const SYMBOLS = new Map(
  `alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν
  xi ξ pi π rho ρ sigma σ tau τ phi φ varphi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Pi Π Sigma Σ
  Phi Φ Psi Ψ Omega Ω sum ∑ prod ∏ int ∫ partial ∂ nabla ∇ infty ∞ pm ± times × div ÷ cdot · circ ∘ le ≤ leq ≤
  ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ equiv ≡ sim ∼ propto ∝ in ∈ notin ∉ subset ⊂ subseteq ⊆ cup ∪ cap ∩ emptyset ∅
  forall ∀ exists ∃ neg ¬ land ∧ lor ∨ oplus ⊕ to → rightarrow → leftarrow ← mapsto ↦ Rightarrow ⇒ implies ⇒
  iff ⇔ ldots … dots … cdots ⋯ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ langle ⟨ rangle ⟩ mid | | ‖ { { } } % %`
    .split(/\s+/)
    .flatMap((word, index, words) => (index % 2 === 0 ? [[word, words[index + 1] ?? ""] as const] : [])),
);
const SCRIPTS: Readonly<Record<string, readonly [string, string]>> = {
  "^": ["0123456789+-=()abcdeijkmnptxyT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉⁱʲᵏᵐⁿᵖᵗˣʸᵀ"],
  _: ["0123456789+-=()aeijkmnptx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₘₙₚₜₓ"],
  "\\mathbb": ["CNQRZ", "ℂℕℚℝℤ"],
};
const FUNCTIONS = /^(a?(sin|cos|tan)h?|log|ln|exp|min|max|lim|gcd|det)$/;
const MAX_LENGTH = 1000;

/** Code and addresses come first, so that nothing in them is taken for a formula. */
const SKIPPED = /(?<!`)(`+)(?!`).*?\1|\]\([^)]*\)|https?:\S+|\\\$/;
const MARKED = /(?<![\w$/^])(?:\\\(.+?\\\)|\\\[.+?\\\]|\$\$.+?\$\$|\$(?![\s{(])[^$`]*[^\s$`]\$)(?![\w$({])/;
const IN_TEXT = new RegExp(`${SKIPPED.source}|(${MARKED.source})`, "g");
/** Prices, shell variables, patterns and escaped brackets have the same marks, so it takes one of these too. */
const LOOKS_LIKE_TEX = /[\\^]|^\d*[a-z]$|^[a-z]\(|\b[a-z](_| ?[=<>+])/i;
/** What may stand on either side of a fraction that has no brackets. */
const BEFORE_FRACTION = /(^|[-+=(,<>≤≥≈≠])\s*$/;
const AFTER_FRACTION = /^([-+=),.<>]|\\(right|[lg]eq?|neq?|approx))?$/;
const FRACTION = /^\\[dt]?frac$/;

/** `line` is Markdown, and so is the result. */
export function withFormulas(line: string): string {
  if (!/\$|\\[([]/.test(line)) return line;
  return line.replace(IN_TEXT, (whole, _ticks, marked = "") => {
    const tex = marked.replace(/^(\\.|\$\$?)|(\\.|\$\$?)$/g, "").trim();
    return (LOOKS_LIKE_TEX.test(tex) && formula(tex)?.replace(/[*_~[\]\\<]/g, "\\$&")) || whole;
  });
}

export function formula(tex: string): string | undefined {
  if (tex.length > MAX_LENGTH) return undefined;
  const tokens = tex.match(/\\[a-zA-Z]+|\\?./gsu) ?? [];
  const text = sequence(tokens);
  return tokens.length === 0 ? text?.replace(/\s+/g, " ").trim() : undefined;
}

/** Takes tokens up to a closing brace. */
function sequence(tokens: string[]): string | undefined {
  let text = "";
  while (tokens.length > 0 && tokens[0] !== "}") {
    const [first = ""] = tokens;
    const part = term(tokens);
    if (part === undefined) return undefined;
    const standsFree = BEFORE_FRACTION.test(text) && AFTER_FRACTION.test(nextOf(tokens));
    const space = FUNCTIONS.test(first.slice(1)) && /[\p{L}\p{N}]$/u.test(text) ? " " : "";
    text += space + (FRACTION.test(first) && !standsFree ? `(${part})` : part);
  }
  return text;
}

function term(tokens: string[]): string | undefined {
  const token = tokens.shift() ?? "}";
  if (token === "{") {
    const group = sequence(tokens);
    return tokens.shift() === "}" ? group : undefined;
  }
  if (Object.hasOwn(SCRIPTS, token)) return script(token, argument(tokens), tokens[0]);
  if (!token.startsWith("\\")) return /[}&]/.test(token) ? undefined : token;
  return command(token.slice(1), tokens);
}

function command(name: string, tokens: string[]): string | undefined {
  if (FRACTION.test(`\\${name}`)) {
    const [above, below] = [argument(tokens), argument(tokens)];
    return above && below && `${bracketed(above)}/${bracketed(below)}`;
  }
  if (name === "sqrt") {
    const root = tokens[0] === "[" ? undefined : argument(tokens);
    return root && (startsFactor(tokens[0]) ? `√(${root})` : `√${bracketed(root)}`);
  }
  if (/^(text|mathrm|mathbf|mathit|operatorname)$/.test(name)) return term(tokens);
  if (/^(left|right|!)$/.test(name)) return tokens[0] === "." ? undefined : "";
  if (/^([,;: ]|q?quad)$/.test(name)) return " ";
  return FUNCTIONS.test(name) ? name : SYMBOLS.get(name);
}

function nextOf(tokens: readonly string[]): string {
  return tokens.find((token) => token !== " ") ?? "";
}

function argument(tokens: string[]): string | undefined {
  while (tokens[0] === " ") tokens.shift();
  return term(tokens)?.trim();
}

/** Where Unicode lacks a raised or lowered form of a character, the mark stays. */
function script(mark: string, text: string | undefined, next: string | undefined): string | undefined {
  if (!text) return undefined;
  const [usual = "", shifted = ""] = SCRIPTS[mark] ?? [];
  const characters = [...text.replaceAll(" ", "")].map((character) => shifted[usual.indexOf(character)]);
  if (characters.every(Boolean)) return characters.join("");
  if (mark.startsWith("\\")) return undefined;
  return mark + (startsFactor(next) ? `(${text})` : bracketed(text));
}

/** Whether what follows could be read as part of a root or an exponent. */
function startsFactor(token = ""): boolean {
  return /^([\w({^]|\\[a-z]+)$/i.test(token) && token !== "\\right";
}

function bracketed(text: string): string {
  return /^([\d.]+|.|\([^()]*\))$/u.test(text) ? text : `(${text})`;
}
