// docs/settings.md
import { SECTIONS } from "./descriptions.ts";
import { ignoredNames } from "./json-schema.ts";
import { below, hasNamedKeys, settingsIn } from "./shape.ts";

const INTRODUCTION = `# Settings

Every key of \`config.toml\` that has an effect. [Configuration](configuration.md) says where the files are and which one wins. A word in capitals stands for a name of your choice, and \`[]\` for each table of a list. A feature that is written as a table has its switch in \`enabled\`.

[config.schema.json](config.schema.json) gives an editor the same keys, for completion and checking. With Taplo, or an editor that uses it, name the file in the first line of your config. This prints that line for a global install:

\`\`\`sh
echo "#:schema $(npm root -g)/tiro-agent/docs/config.schema.json"
\`\`\`

\`npm run docs\` generates both files from the schemas that Tiro validates with, and a test fails when either is out of date.`;

/** One holds other settings, and only a flag can set the other. */
const NOT_IGNORED = ["profiles", "hooks.bypass_trust"];

const code = (text) => `\`${text}\``;

function scalarType({ type, enum: values, const: only, not, minimum, exclusiveMinimum, maximum }) {
  if (values || only) return (values ?? [only]).map(code).join(", ");
  if (not && !type) return "refused";
  if (maximum !== undefined) return `${type}, ${minimum} to ${maximum}`;
  if (exclusiveMinimum !== undefined) return `${type} > ${exclusiveMinimum}`;
  return minimum === undefined ? type : `${type} ≥ ${minimum}`;
}

function typeOf({ scalar, items, keys, rest }) {
  const table = rest && !hasNamedKeys(rest) ? `table of (${typeOf(rest)})` : "table";
  const kinds = [scalar && scalarType(scalar), items && `list of (${typeOf(items)})`, keys && table];
  return kinds
    .filter(Boolean)
    .join(" or ")
    .replace(/\((\w+)\)/g, "$1s");
}

function section({ title, intro, rows }, shapes) {
  const lines = rows.map(({ key, paths: [path], sentence, fallback }) => {
    const shown = fallback === undefined ? "" : code(JSON.stringify(fallback));
    return `| ${code(key)} | ${typeOf(shapes.get(path))} | ${shown} | ${sentence} |`;
  });
  const table = ["| Key | Type | Default | Meaning |", "|---|---|---|---|", ...lines].join("\n");
  return [`## ${title}`, intro, table].filter(Boolean).join("\n\n");
}

function ignoredIn(shape, path = "") {
  if (!shape?.keys) return [];
  return [
    [path, ignoredNames(shape, path).filter((name) => !NOT_IGNORED.includes(below(path, name)))],
    ...Object.entries(shape.keys).flatMap(([name, inner]) => ignoredIn(inner, below(path, name))),
    ...ignoredIn(shape.rest, below(path, "*")),
  ];
}

function ignoredSection(shape) {
  const tables = ignoredIn(shape).filter(([path, names]) => path !== "features" && names.length > 0);
  const lines = tables.map(([path, names]) => {
    const place = path ? code(`[${path.replace("*", "NAME")}]`) : "The top level";
    return `| ${place} | ${names.map(code).join(", ")} |`;
  });
  return [
    "## Without effect",
    "Tiro accepts these keys of Codex's and does not act on them, and the same goes for Codex's other feature names. The schema has them all.",
    ["| In | Keys |", "|---|---|", ...lines].join("\n"),
  ].join("\n\n");
}

export function page(shape) {
  const shapes = new Map(settingsIn(shape));
  const sections = SECTIONS.map((each) => section(each, shapes));
  return `${[INTRODUCTION, ...sections, ignoredSection(shape)].join("\n\n")}\n`;
}
