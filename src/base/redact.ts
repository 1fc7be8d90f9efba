// Takes secrets out of text that is kept or passed on: those that the user's setup holds, and whatever looks like one.
import { join } from "node:path";
import { MAX_SETTINGS_MIB, readLimited } from "./read-limited.ts";

export type Redact = (text: string) => string;

export interface SecretSources {
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The config's layers, as parsed. */
  readonly tables: readonly unknown[];
  /** Folders that may hold stored credentials. */
  readonly homes: readonly string[];
}

const REDACTED = "[redacted]";
/** Hiding a shorter value wherever it occurs would shred the text. */
const MIN_SECRET_LENGTH = 8;
const CREDENTIAL_FILES = ["auth.json", ".credentials.json"];

const SECRET_NAME =
  /(^|[_.-])(api-?keys?|keys?|tokens?|secrets?|pass(word|wd|phrase)?|pat|credentials?|authorization|cookie)$|(secret|password|(api|access|private)_?key|(access|auth|refresh)_?token)/i;
const SECRET_TABLE = /^(http_headers|headers|query_params|env|set|keys|tokens)$/;
/** A setting whose values are the names of variables that hold secrets. */
const NAMES_VARIABLES = /^(env_key|env_http_headers|\w+_env_var)$/;
/** Such a value is a place or a version, whatever it is called. */
const HARMLESS_VALUE = /^(~?\/[\w.@:-]*){2,}$|^application\/|^\d{4}-\d\d-\d\d/;

/** The whole match is the secret. Each begins with a literal, so that a search takes linear time. */
const KEY_SHAPES: Readonly<Record<string, RegExp>> = {
  "OpenAI, Anthropic, OpenRouter, DeepSeek": /\bsk-[\w-]{20,}/g,
  Stripe: /\b(?:[sr]k_(?:live|test)|whsec)_\w{16,}/g,
  GitHub: /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})/g,
  GitLab: /\bgl(?:pat|dt|rt|ptt)-[\w.-]{20,}/g,
  AWS: /\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|ABSK[A-Za-z0-9+/=]{40,})/g,
  Google: /\b(?:AIza[\w-]{35}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{20,})/g,
  Slack: /\b(?:xox[abeprs]|xapp)-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/g,
  "Hugging Face, Groq, npm": /\b(?:hf|gsk|npm)_[A-Za-z0-9]{30,}/g,
  "xAI, PyPI": /\b(?:xai-[A-Za-z0-9]{40,}|pypi-AgE[\w-]{40,})/g,
  SendGrid: /\bSG\.[\w-]{22}\.[\w-]{43}/g,
  "JSON Web Token": /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  "Private key": /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]+-----|$)/g,
};

const ASSIGNED = String.raw`(?:api[_-]?key|access[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d)\\?["']?[ \t]{0,3}[:=][ \t]{0,3}`;

/** The first group stays, and the rest of the match is the secret. */
const KEY_PLACES: readonly RegExp[] = [
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)/g,
  /(authorization\\?["']?[ \t]{0,3}[:=][ \t]{0,3}\\?["']?(?:bearer|basic|token) )[\w.~+/=-]{8,}/gi,
  /(\bBearer )(?=[\w.~+/-]{0,100}\d)[\w.~+/=-]{16,}/g,
  new RegExp(String.raw`(${ASSIGNED}\\?["'])[^\s"'\\$<{[]{8,}`, "gi"),
  // With no quotes it takes a letter and a digit, which spares most code and all counts.
  new RegExp(String.raw`(${ASSIGNED})(?=[\w+/-]{0,100}\d)(?=\d{0,100}[a-z])[\w+/=-]{8,}`, "gi"),
  // In a `.env` file any characters may follow, but a path or a variable is no secret.
  /((?:_KEY|_KEY_BASE|_PASS|SECRET|TOKEN|PASSWORD)=\\?["']?)[^\s"'\\$<{[/~][^\s"'\\]{7,}/g,
  /([?&]key=|--(?:api-key|token|secret|password) )(?=[\w+/-]{0,100}\d)[\w+/=-]{8,}/g,
];

export function redactorFor({ env, tables, homes }: SecretSources): Redact {
  const stored = homes.flatMap((home) => CREDENTIAL_FILES.map((name) => readCredentials(join(home, name))));
  const secrets = [env, ...tables, ...stored].flatMap((table) => secretsIn(table, "plain", env));
  const spellings = [...new Set(secrets.flatMap(spellingsOf))]
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH && !HARMLESS_VALUE.test(secret))
    .sort((a, b) => b.length - a.length);

  return (text) => {
    let rest = text;
    for (const secret of spellings) rest = rest.replaceAll(secret, REDACTED);
    for (const shape of Object.values(KEY_SHAPES)) rest = rest.replace(shape, REDACTED);
    for (const place of KEY_PLACES) rest = rest.replace(place, `$1${REDACTED}`);
    return rest;
  };
}

/** Settings, with every value hidden that its key marks as a secret, however short it is. */
export function withoutSecretValues(value: unknown, isSecret = false): unknown {
  if (Array.isArray(value))
    return value.map((inner, index) =>
      withoutSecretValues(inner, isSecret || isSecretFlag(value[index - 1])),
    );
  if (typeof value !== "object" || value === null || value instanceof Date)
    return isSecret ? REDACTED : value;
  const entries = Object.entries(value).map(([key, inner]) => {
    const isCount = typeof inner === "number" || typeof inner === "boolean";
    return [key, withoutSecretValues(inner, isSecret || (!isCount && roleOf(key) === "secret"))];
  });
  return Object.fromEntries(entries);
}

type Role = "plain" | "secret" | "variable";

function roleOf(key: string): Role {
  if (NAMES_VARIABLES.test(key)) return "variable";
  return SECRET_TABLE.test(key) || SECRET_NAME.test(key) ? "secret" : "plain";
}

/** In a list of arguments, such as an MCP server's, the next one is its value. */
function isSecretFlag(argument: unknown): boolean {
  return typeof argument === "string" && /^--[\w-]+$/.test(argument) && SECRET_NAME.test(argument);
}

function secretsIn(value: unknown, role: Role, env: SecretSources["env"]): string[] {
  if (typeof value === "string") {
    if (role === "variable") return [env[value] ?? ""];
    return role === "secret" ? [value] : [];
  }
  if (Array.isArray(value))
    return value.flatMap((inner, index) =>
      secretsIn(inner, isSecretFlag(value[index - 1]) ? "secret" : role, env),
    );
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    secretsIn(inner, role === "plain" ? roleOf(key) : role, env),
  );
}

/** As it stands in a header, in JSON and in a URL. */
function spellingsOf(secret: string): string[] {
  const bare = secret.trim().replace(/^(bearer|basic|token) +/i, "");
  return [bare, JSON.stringify(bare).slice(1, -1), new URLSearchParams({ "": bare }).toString().slice(1)];
}

function readCredentials(path: string): unknown {
  try {
    return JSON.parse(readLimited(path, MAX_SETTINGS_MIB).toString());
  } catch {
    // A file that is missing or damaged gives no key to use, either.
    return undefined;
  }
}
