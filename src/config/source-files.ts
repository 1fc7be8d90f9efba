// The files behind a config, which the sandbox has to protect.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AUTH_FILE } from "./auth-file.ts";
import type { Config, Homes } from "./config.ts";
import type { Layer } from "./layer.ts";
import { isTable } from "./toml.ts";

/** Keys under which providers, MCP servers and exporters are given their credentials. */
export const SECRET_KEYS: ReadonlySet<string> = new Set([
  "experimental_bearer_token",
  "bearer_token",
  "client_secret",
  "http_headers",
  "http_headers_helper",
  "headers",
  "query_params",
  "env",
]);

export function listSourceFiles(
  layers: readonly Layer[],
  homes: Homes,
  rulePaths: readonly string[],
): Pick<Config, "sourceFiles" | "secretFiles"> {
  const files = layers.filter((layer) => layer.text !== undefined);
  // A project's file is the repository's content: hiding it would make git report a change.
  const secrets = files.filter((layer) => layer.kind !== "project" && holdsSecret(layer.table));
  const authFiles = [homes.codex, homes.tiro].map((home) => join(home, AUTH_FILE)).filter(existsSync);
  const paths = (some: readonly Layer[]): string[] => [
    ...new Set([...some.map(({ source }) => source), ...authFiles]),
  ];
  return { sourceFiles: [...paths(files), ...rulePaths], secretFiles: paths(secrets) };
}

function holdsSecret(value: unknown): boolean {
  return (
    isTable(value) && Object.entries(value).some(([key, inner]) => SECRET_KEYS.has(key) || holdsSecret(inner))
  );
}
