// A client's named groups of folders, and the threads that it has put in each. They grant no access and no trust.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { isUuid, uuidV7 } from "../../base/ids.ts";
import { byRank, reranked, UNRANKED } from "./ranks.ts";
import { RecordFolder } from "./record-folder.ts";

const MAX_PROJECT_BYTES = 65_536;

const id = v.pipe(v.string(), v.uuid());
const ProjectSchema = v.object({
  id,
  name: v.string(),
  roots: v.array(v.string()),
  metadata: v.record(v.string(), v.string()),
  /** With it, a client that asks twice gets one project. */
  idempotencyKey: v.string(),
  rank: v.number(),
  createdAt: v.number(),
  updatedAt: v.number(),
});
const MemberSchema = v.object({ threadId: id, projectId: id });

export type Project = v.InferOutput<typeof ProjectSchema>;
type Contents = Pick<Project, "name" | "roots" | "metadata">;

export class Projects {
  readonly #projects: RecordFolder<Project>;
  readonly #members: RecordFolder<v.InferOutput<typeof MemberSchema>>;

  constructor(home: string) {
    this.#projects = new RecordFolder(home, "projects", ProjectSchema);
    this.#members = new RecordFolder(home, "members", MemberSchema);
  }

  /** In their order. */
  list(): Project[] {
    return this.#projects.all().sort(byRank);
  }

  find(projectId: string): Project | undefined {
    return isUuid(projectId) ? this.#projects.get(projectId) : undefined;
  }

  named(projectId: string): Project {
    const project = this.find(projectId);
    if (!project)
      throw new TiroError(`project not found: ${projectId.slice(0, 80)}. List the projects again.`);
    return project;
  }

  create(contents: Contents, idempotencyKey: string): Project {
    const times = { createdAt: Date.now(), updatedAt: Date.now() };
    const project = { id: uuidV7(), ...sized(contents), idempotencyKey, rank: UNRANKED, ...times };
    this.#arrange([...this.list(), project]);
    return project;
  }

  update(old: Project, contents: Contents): Project {
    const project = { ...old, ...sized(contents), updatedAt: Date.now() };
    this.#projects.set(project.id, project);
    return project;
  }

  /** With no `beforeId`, to the end. */
  move(projectId: string, beforeId: string | undefined): void {
    const moved = { ...this.named(projectId), rank: UNRANKED };
    const before = beforeId === undefined ? undefined : this.named(beforeId);
    if (before?.id === moved.id)
      throw new TiroError("A project cannot be moved before itself. Name another.");
    const others = this.list().filter((project) => project.id !== moved.id);
    const index = before ? others.findIndex((project) => project.id === before.id) : others.length;
    this.#arrange(others.toSpliced(index, 0, moved));
  }

  /** Its threads stay, in no project. Returns their ids. */
  delete(projectId: string): string[] {
    const threadIds = this.threadsIn(this.named(projectId).id);
    for (const threadId of threadIds) this.assign(threadId, null);
    this.#projects.remove(projectId);
    return threadIds;
  }

  idOf(threadId: string): string | null {
    return this.#members.get(threadId)?.projectId ?? null;
  }

  /** With no `projectId`, those in any project. */
  threadsIn(projectId?: string): string[] {
    const members = this.#members
      .all()
      .filter((member) => member.projectId === (projectId ?? member.projectId));
    return members.map(({ threadId }) => threadId);
  }

  assign(threadId: string, projectId: string | null): void {
    if (projectId === null) this.#members.remove(threadId);
    else this.#members.set(threadId, { threadId, projectId: this.named(projectId).id });
  }

  #arrange(ordered: readonly Project[]): void {
    for (const project of reranked(ordered)) this.#projects.set(project.id, project);
  }
}

function sized(contents: Contents): Contents {
  if (Buffer.byteLength(JSON.stringify(contents)) <= MAX_PROJECT_BYTES) return contents;
  throw new TiroError(
    `A project's name, roots and metadata may have at most ${MAX_PROJECT_BYTES} bytes. Keep the rest in a file.`,
  );
}
