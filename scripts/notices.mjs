import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const shipped = readdirSync(folder).filter((file) => /^(licen[sc]e|notice)/i.test(file));
  // For a package that names its licence and leaves out the text.
  const kept = fileURLToPath(new URL(`licences/${basename(name)}.txt`, import.meta.url));
  const files = shipped.length > 0 ? shipped.map((file) => join(folder, file)) : [kept].filter(existsSync);
  if (files.length === 0) throw new Error(`${name} is bundled but ships no licence text`);
  const texts = files.map((file) => readFileSync(file, "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licence texts of every package that has a module in `chunks`, and of the packages in `otherFolders`. */
export function thirdPartyNotices(chunks, otherFolders) {
  const moduleIds = chunks.flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(moduleIds.flatMap((id) => id.match(PACKAGE_FOLDER) ?? []));
  const notices = [...folders, ...otherFolders].sort().map(noticeOf);
  return `${["Tiro bundles the following libraries.", ...notices].join(`\n\n${"-".repeat(72)}\n\n`)}\n`;
}
