// The user's and the project's standing instructions.
import { join } from "node:path";
import { describeError } from "../base/errors.ts";
import { ancestors, isInside } from "../base/paths.ts";
import { BYTES_PER_TOKEN, decodeUserText } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { originOf } from "../config/layer.ts";
import { type Environment, type Files, UnreachableError } from "../environment/environment.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { Section } from "./sections.ts";
import { headOf } from "./truncate.ts";
import { AGENTS_FILE_NAMES, type Document, UserInstructions } from "./user-instructions.ts";

const MARKER = "# AGENTS.md instructions";

interface Place {
  readonly config: Config;
  readonly environment: Environment;
  readonly confinement: Confinement | undefined;
}

/**
 * The user's file, and then the projects' from each place. Undefined if one of those cannot be reached: what the
 * model was told before then stands.
 */
export async function agentsSection(
  config: Config,
  user: Document | undefined,
  places: readonly Place[],
  report: Reporter,
  contextWindow: number,
): Promise<Section | undefined> {
  let found: Document[][];
  try {
    found = await Promise.all(places.map((place) => projectDocuments(place, report)));
  } catch (error) {
    report.warn(`AGENTS.md was not read again. ${describeError(error)}`);
    return undefined;
  }
  const kept = fitBudget(found.flat(), budgetFor(config, contextWindow), report);
  const projects = places.map(({ config, environment }, index) => {
    const text = kept.splice(0, found[index]?.length).reverse().filter(Boolean).join("\n\n");
    return text && places.length > 1
      ? `For ${config.cwd} in the environment ${environment.id}:\n\n${text}`
      : text;
  });

  const body = [user?.text, ...projects].filter(Boolean).join("\n\n--- project-doc ---\n\n");
  const cwd = places[0]?.config.cwd;
  const text = body ? `${MARKER} for ${cwd}\n\n<INSTRUCTIONS>\n${body}\n</INSTRUCTIONS>` : undefined;
  return { role: "user", marker: MARKER, text };
}

/** The files behind that section, in its order. A turn warns of those that cannot be read, so this does not. */
export async function instructionFiles(
  config: Config,
  ownFiles: Files,
  places: readonly Place[],
): Promise<string[]> {
  const quiet = { emit() {}, decide() {}, warn() {} };
  const user = await new UserInstructions().read(config.homes, ownFiles, quiet);
  const found = await Promise.all(places.map((place) => projectDocuments(place, quiet).catch(() => [])));
  const documents = [user, ...found.flatMap((nearestFirst) => nearestFirst.toReversed())];
  return documents.flatMap((document) => (document?.text ? [document.path] : []));
}

/** The nearest first. */
async function projectDocuments(
  { config, environment, confinement }: Place,
  report: Reporter,
): Promise<Document[]> {
  const names = [...AGENTS_FILE_NAMES, ...config.instructions.projectDocFallbackNames];
  const documents: Document[] = [];
  for (const folder of projectFolders(config)) {
    // Under the confinement, so that a link in the workspace cannot bring a hidden file into the prompt.
    const found = await first(names, (name) =>
      read(environment.files, join(folder, name), confinement, report),
    );
    if (found) documents.push(found);
  }
  return documents;
}

async function read(
  files: Files,
  path: string,
  confinement: Confinement | undefined,
  report: Reporter,
): Promise<Document | undefined> {
  try {
    const content = await files.read(path, confinement);
    return content && { path, text: decodeUserText(content.bytes).trim() };
  } catch (error) {
    if (error instanceof UnreachableError) throw error;
    report.warn(`${describeError(error)}. Its instructions are left out.`);
    return undefined;
  }
}

function projectFolders({ cwd, project, instructions }: Config): string[] {
  if (project.trust === "untrusted" || instructions.projectDocMaxBytes === 0) return [];
  return ancestors(cwd).filter((folder) => isInside(folder, project.root));
}

async function first(
  candidates: readonly string[],
  read: (candidate: string) => Promise<Document | undefined>,
): Promise<Document | undefined> {
  for (const candidate of candidates) {
    const found = await read(candidate);
    if (found) return found;
  }
  return undefined;
}

/** Unless the user has set it, the files get no more than a quarter of the window. */
function budgetFor({ layers, instructions }: Config, contextWindow: number): number {
  const budget = instructions.projectDocMaxBytes;
  if (originOf(layers, ["project_doc_max_bytes"])) return budget;
  return Math.min(budget, Math.floor(contextWindow / 4) * BYTES_PER_TOKEN);
}

/** The nearest file is the most specific, so it has the first claim on the budget. */
function fitBudget(nearestFirst: readonly Document[], budget: number, report: Reporter): string[] {
  let left = budget;
  return nearestFirst.map(({ path, text }) => {
    const bytes = Buffer.from(text);
    const kept = headOf(bytes, left);
    left = Math.max(left - bytes.length, 0);
    if (kept.length < bytes.length) {
      const reason = `only ${kept.length} of its ${bytes.length} bytes fit the budget of ${budget}`;
      report.warn(`${path} was cut: ${reason}. Shorten it, or raise project_doc_max_bytes.`);
      report.decide({
        kind: "instructions",
        by: "code",
        outcome: "cut",
        subject: path,
        reason,
        source: "project_doc_max_bytes",
      });
    }
    return kept.toString();
  });
}
