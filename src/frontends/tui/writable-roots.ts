import { tmpdir } from "node:os";
import { realPath } from "../../base/paths.ts";
import type { App } from "./app.ts";

/** Where no program may come from. Whatever the sandbox is now, since it may have been wider, or may become so. */
export function writableRoots(app: App | undefined): string[] {
  const { cwd = process.cwd(), sandbox } = app?.session.thread.info ?? {};
  const extra = sandbox?.type === "workspaceWrite" ? sandbox.writableRoots : [];
  return [cwd, app?.setup.projectRoot ?? cwd, tmpdir(), "/tmp", ...extra].map((root) => realPath(root));
}
