// The user's and the project's standing instructions.
import { join } from "node:path";
import { describeError } from "../base/errors.ts";
import { ancestors, isInside } from "../base/paths.ts";
import { decodeUserText } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import type { Files } from "../environment/environment.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { Section } from "./sections.ts";
import { headOf } from "./truncate.ts";

const MARKER = "# AGENTS.md instructions";
const NAMES = ["AGENTS.override.md", "AGENTS.md"];

interface Document {
  readonly path: string;
  readonly text: string;
}

export async function agentsSection(
  config: Config,
  files: Files,
  confinement: Confinement | undefined,
  report: Reporter,
): Promise<Section> {
  const read = async (path: string, under: Confinement | undefined): Promise<Document | undefined> => {
    try {
      const content = await files.read(path, under);
      return content && { path, text: decodeUserText(content.bytes).trim() };
    } catch (error) {
      report.warn(`${describeError(error)}. Its instructions are left out.`);
      return undefined;
    }
  };

  const userPaths = [config.homes.tiro, config.homes.codex].flatMap((home) =>
    NAMES.map((name) => join(home, name)),
  );
  const user = await first(userPaths, (path) =>
    read(path, undefined).then((found) => (found?.text ? found : undefined)),
  );

  const names = [...NAMES, ...config.instructions.projectDocFallbackNames];
  const nearestFirst: Document[] = [];
  for (const folder of projectFolders(config)) {
    // Under the confinement, so that a link in the workspace cannot bring a hidden file into the prompt.
    const found = await first(names, (name) => read(join(folder, name), confinement));
    if (found) nearestFirst.push(found);
  }
  const project = fitBudget(nearestFirst, config.instructions.projectDocMaxBytes, report).reverse();

  const body = [user?.text, project.filter(Boolean).join("\n\n")]
    .filter(Boolean)
    .join("\n\n--- project-doc ---\n\n");
  const text = body ? `${MARKER} for ${config.cwd}\n\n<INSTRUCTIONS>\n${body}\n</INSTRUCTIONS>` : undefined;
  return { role: "user", marker: MARKER, text };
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
