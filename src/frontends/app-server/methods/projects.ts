import { resolve } from "node:path";
import * as v from "valibot";
import { type Project, Projects } from "../../../store/details/projects.ts";
import { seconds } from "../codex/shapes.ts";
import {
  absolutePath,
  type Call,
  type Methods,
  maybeText,
  maybeTexts,
  method,
  Paged,
  shortText,
} from "./method.ts";
import { pageOf } from "./paging.ts";
import { storedSummary } from "./thread-summary.ts";

const name = v.pipe(v.string(), v.trim(), shortText);
const roots = v.pipe(
  v.array(v.object({ path: absolutePath })),
  v.mapItems(({ path }) => resolve(path)),
  v.check((paths) => new Set(paths).size === paths.length, "free of repeated paths"),
);
const metadata = v.nullish(v.record(v.string(), v.string()));

const AboutProject = v.object({ projectId: v.string() });
const Creation = v.object({ name, roots, metadata, idempotencyKey: shortText });
const Import = v.object({ ...Creation.entries, threads: maybeTexts });
const Update = v.object({
  ...AboutProject.entries,
  name: v.nullish(name),
  roots: v.nullish(roots),
  metadata,
});
const Listing = v.object({
  ...Paged.entries,
  sortKey: v.nullish(v.picklist(["position", "recencyAt"])),
  sortDirection: v.nullish(v.picklist(["asc", "desc"])),
});

export const PROJECT_METHODS: Methods = {
  "project/create": method(Creation, create),
  "project/import": method(Import, create),

  "project/read": method(AboutProject, ({ projectId }, call) =>
    answer(projectsOf(call).named(projectId), call),
  ),

  "project/list": method(Listing, async ({ sortKey, sortDirection, ...page }, call) => {
    const all = await Promise.all(
      projectsOf(call)
        .list()
        .map((project) => codexProject(project, call)),
    );
    const inOrder = sortDirection === "desc" ? all.toReversed() : all;
    const sorted = sortKey === "recencyAt" ? byRecency(all, sortDirection === "asc") : inOrder;
    const { data, nextCursor } = pageOf(sorted, ({ id }) => id, page);
    return { data, nextCursor };
  }),

  "project/update": method(Update, ({ projectId, name, roots, metadata }, call) => {
    const old = projectsOf(call).named(projectId);
    const contents = {
      name: name ?? old.name,
      roots: roots ?? old.roots,
      metadata: metadata ?? old.metadata,
    };
    const project = projectsOf(call).update(old, contents);
    call.broadcast("project/changed", { projectId, changeType: "updated" });
    return answer(project, call);
  }),

  "project/move": method(
    v.object({ ...AboutProject.entries, beforeProjectId: maybeText }),
    ({ projectId, beforeProjectId }, call) => {
      projectsOf(call).move(projectId, beforeProjectId ?? undefined);
      call.broadcast("project/changed", { projectId, changeType: "updated" });
      return {};
    },
  ),

  "project/delete": method(AboutProject, ({ projectId }, call) => {
    const threadIds = projectsOf(call).delete(projectId);
    call.broadcast("project/changed", { projectId, changeType: "deleted" });
    for (const threadId of threadIds) call.broadcast("thread/project/updated", { threadId, projectId: null });
    return {};
  }),
};

export function moveToProject(threadId: string, projectId: string | null, call: Call): void {
  const projects = projectsOf(call);
  if (projects.idOf(threadId) === projectId) return;
  projects.assign(threadId, projectId);
  call.broadcast("thread/project/updated", { threadId, projectId });
}

async function create(params: v.InferOutput<typeof Import>, call: Call): Promise<object> {
  const { name, roots, metadata, idempotencyKey } = params;
  // First, so that a wrong id leaves no project behind.
  const members = await Promise.all((params.threads ?? []).map((id) => storedSummary(id, call)));
  const projects = projectsOf(call);
  const earlier = projects.list().find((project) => project.idempotencyKey === idempotencyKey);
  if (earlier) return answer(earlier, call);

  const project = projects.create({ name, roots, metadata: metadata ?? {} }, idempotencyKey);
  call.broadcast("project/changed", { projectId: project.id, changeType: "created" });
  for (const { id } of members) moveToProject(id, project.id, call);
  return answer(project, call);
}

function projectsOf({ homes }: Call): Projects {
  return new Projects(homes.tiro);
}

async function answer(project: Project, call: Call): Promise<object> {
  return { project: await codexProject(project, call) };
}

interface Shown {
  readonly id: string;
  readonly recencyAt: number | null;
  readonly [field: string]: unknown;
}

async function codexProject(project: Project, call: Call): Promise<Shown> {
  const { id, name, roots, metadata, createdAt, updatedAt } = project;
  const ids = projectsOf(call).threadsIn(id);
  const [newest] =
    ids.length > 0 ? (await call.engine.request("listThreads", { ids, limit: 1 })).threads : [];
  return {
    id,
    name,
    roots: roots.map((path) => ({ path })),
    metadata,
    createdAt: seconds(createdAt),
    updatedAt: seconds(updatedAt),
    recencyAt: seconds(newest?.updatedAt ?? null),
  };
}

/** Those with no thread come last, whichever the direction. */
function byRecency(projects: readonly Shown[], isOldestFirst: boolean): Shown[] {
  const used = projects.filter(({ recencyAt }) => recencyAt !== null);
  used.sort((a, b) => (isOldestFirst ? 1 : -1) * (Number(a.recencyAt) - Number(b.recencyAt)));
  return [...used, ...projects.filter(({ recencyAt }) => recencyAt === null)];
}
