// Takes the schemas of config.toml out of the source, where each is private to the module that reads it.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { textImports } from "../../../scripts/text-imports.mjs";

const SOURCE = fileURLToPath(new URL("../../../src/", import.meta.url));
const ENTRY = "\0schemas";

/** Each `FILE#NAME` for which a file calls `readSettings(NAME, …)`. */
export function findReadings() {
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const readings = files.sort().flatMap((file) => {
    const calls = readFileSync(join(SOURCE, file), "utf8").matchAll(/\breadSettings\(\s*([^,]*),/g);
    return [...calls].map(([, name]) => `${file}#${name}`);
  });
  return [...new Set(readings)];
}

/** The value of each `FILE#NAME`. It throws if the name is not at the top level of its file. */
export async function loadPrivate(places) {
  const wanted = places.map((place, index) => {
    const [file, name] = place.split("#");
    return { file: join(SOURCE, file), name, alias: `exposed${index}` };
  });
  const expose = {
    name: "expose",
    resolveId: (id) => (id === ENTRY ? id : null),
    resolveDynamicImport: () => false,
    load(id) {
      if (id === ENTRY)
        return wanted.map(({ file, alias }) => `export { ${alias} } from "${file}";`).join("");
      const exports = wanted
        .filter(({ file }) => file === id)
        .map(({ name, alias }) => `${name} as ${alias}`);
      return exports.length > 0 ? `${readFileSync(id, "utf8")}export { ${exports} };` : null;
    },
  };

  const folder = mkdtempSync(join(tmpdir(), "tiro-schemas-"));
  try {
    const file = join(folder, "schemas.cjs");
    await build({
      input: ENTRY,
      platform: "node",
      plugins: [textImports, expose],
      treeshake: { moduleSideEffects: false },
      logLevel: "silent",
      output: { file, format: "cjs" },
    });
    const loaded = createRequire(import.meta.url)(file);
    return wanted.map(({ alias }) => loaded[alias]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
