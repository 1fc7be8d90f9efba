// A thread in Codex's shape.
import { VERSION } from "../../../base/version.ts";
import type { Homes } from "../../../config/config.ts";
import type { GitHead } from "../../../config/git-head.ts";
import { gitDetailsOf, originatorOf } from "../../../store/details/git-details.ts";
import { Projects } from "../../../store/details/projects.ts";
import { Sections } from "../../../store/details/sections.ts";
import type { LoadedThreads } from "../threads/loaded-threads.ts";
import { type Summary, seconds } from "./shapes.ts";

const SOURCES = ["cli", "vscode", "exec", "appServer", "unknown"];

interface Surroundings {
  readonly threads: LoadedThreads;
  readonly homes: Homes;
}

export function codexThread(
  summary: Summary,
  { threads, homes }: Surroundings,
  turns: object[] = [],
): object {
  const loaded = threads.find(summary.id);
  const info = loaded?.handle.info;
  const place = new Sections(homes.tiro).placeOf(summary.id);
  return {
    id: summary.id,
    sessionId: summary.id,
    forkedFromId: summary.forkedFromId,
    parentThreadId: summary.parentThreadId,
    preview: summary.preview,
    name: summary.name,
    ephemeral: summary.path === null,
    historyMode: "paginated",
    projectId: new Projects(homes.tiro).idOf(summary.id),
    section: place?.section ?? null,
    sectionEnteredAt: seconds(place?.enteredAt ?? null),
    modelProvider: info?.modelProvider ?? summary.modelProvider ?? "",
    model: info?.model ?? null,
    reasoningEffort: info?.reasoningEffort ?? null,
    createdAt: seconds(summary.createdAt),
    updatedAt: seconds(summary.updatedAt),
    recencyAt: seconds(summary.updatedAt),
    status: loaded?.view.status ?? { type: "notLoaded" },
    path: summary.path,
    cwd: info?.cwd ?? summary.cwd,
    cliVersion: summary.version ?? VERSION,
    originator: loaded?.originator ?? (summary.path && originatorOf(summary.path)),
    source: codexSource(summary),
    agentNickname: null,
    agentRole: null,
    gitInfo: gitInfoOf(summary, homes),
    turns,
  };
}

export function gitInfoOf({ id, path }: Summary, homes: Homes): GitHead | null {
  return path === null ? null : gitDetailsOf(homes.tiro, id, path);
}

export function codexSource({ source }: Summary): string | object {
  return SOURCES.includes(source) ? source : { custom: source };
}
