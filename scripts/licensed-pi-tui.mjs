// pi-tui's package lacks its licence text, which the notices need. So it is bundled from a copy that has it.
import { copyFileSync, cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectRoot } from "./install.mjs";

const NAME = "@earendil-works/pi-tui";

export function licensedPiTui() {
  const installed = join(projectRoot, "node_modules", NAME);
  let scratch;
  return {
    name: "licensed-pi-tui",
    buildStart() {
      scratch = realpathSync(mkdtempSync(join(tmpdir(), "tiro-build-")));
      process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));
      const copy = join(scratch, "node_modules", NAME);
      cpSync(installed, copy, { recursive: true, filter: (path) => !/\.(map|ts|node)$/.test(path) });
      copyFileSync(join(projectRoot, "scripts/licences/pi-tui.txt"), join(copy, "LICENSE"));
    },
    resolveId: {
      filter: { id: /^[^./]/ },
      handler(source, importer) {
        if (source.startsWith(NAME)) return this.resolve(source, join(scratch, "index.js"));
        return importer?.startsWith(scratch) ? this.resolve(source, join(installed, "index.js")) : null;
      },
    },
  };
}
