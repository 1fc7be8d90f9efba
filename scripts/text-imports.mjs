import { readFileSync } from "node:fs";

/** Lets source files import prompts and shell scripts as strings, in the bundle and in tests. */
export const textImports = {
  name: "text-imports",
  enforce: "pre",
  load(id) {
    if (!/\.(md|bash|lark)$/.test(id)) return null;
    return { code: `export default ${JSON.stringify(readFileSync(id, "utf8").trim())};`, moduleType: "js" };
  },
};
