import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writeBytecode } from "./bytecode.mjs";
import { repairGlobalGitInstall } from "./global-git-install.mjs";
import { ensureInstalled, projectRoot } from "./install.mjs";
import { thirdPartyNotices } from "./notices.mjs";
import { textImports } from "./text-imports.mjs";
import { tuiPlugins } from "./tui-plugins.mjs";

ensureInstalled();
repairGlobalGitInstall();
const { build } = await import("rolldown");

const manifest = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
const dist = join(projectRoot, "dist");
rmSync(dist, { recursive: true, force: true });

// Each src/**/NAME.worker.ts becomes dist/NAME.worker.cjs, which a worker thread can start from.
const workers = readdirSync(join(projectRoot, "src"), { recursive: true })
  .filter((path) => path.endsWith(".worker.ts"))
  .map((path) => [basename(path, ".ts"), join("src", path)]);

// CommonJS, because Node starts it faster than an ES module.
function bundle(input, chunkPrefix = "") {
  return build({
    cwd: projectRoot,
    input,
    platform: "node",
    external: Object.keys(manifest.optionalDependencies),
    resolve: {
      alias: {
        "@modelcontextprotocol/server/_shims": join(projectRoot, "src/frontends/mcp-server/sdk-shims.ts"),
      },
    },
    plugins: [textImports, ...tuiPlugins],
    transform: { target: "node20" },
    output: {
      dir: dist,
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: `${chunkPrefix}[name]-[hash].cjs`,
      dynamicImportInCjs: false,
      minify: { compress: true, mangle: false },
    },
  });
}

const programs = {
  tiro: "src/loader.ts",
  main: "src/main.ts",
  "apply-patch": "src/apply-patch-main.ts",
  ...Object.fromEntries(workers),
};
// The library has chunks of its own, since sharing would cut the command's into more files and slow its start.
const [{ output }] = await Promise.all([bundle(programs), bundle({ index: "src/index.ts" }, "library-")]);

cpSync(join(projectRoot, "src/bin"), join(dist, "bin"), { recursive: true });
cpSync(join(projectRoot, "src/frontends/library/api.ts"), join(dist, "index.d.cts"));
cpSync(new URL(import.meta.resolve("@jitl/quickjs-wasmfile-release-sync/wasm")), join(dist, "quickjs.wasm"));
const priceSource = join(projectRoot, "node_modules/@pydantic/genai-prices");
writeFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), thirdPartyNotices(output, [priceSource]));
chmodSync(join(dist, "tiro.cjs"), 0o755);
for (const { fileName, name, isEntry } of output) {
  if (name === "main" || !isEntry) writeBytecode(join(dist, fileName));
}
