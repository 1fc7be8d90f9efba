// An agent's path names its ancestors: /root/tests/unit.
export const ROOT = "/root";

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

export function depthOf(path: string): number {
  return path.split("/").length - 2;
}

export function isBelow(path: string, ancestor: string): boolean {
  return path.startsWith(`${ancestor}/`);
}
