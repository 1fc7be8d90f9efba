import { isAscii } from "node:buffer";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writeBytecode } from "./bytecode.mjs";
import { repairGlobalGitInstall } from "./global-git-install.mjs";
import { ensureInstalled, projectRoot } from "./install.mjs";
import { thirdPartyNotices } from "./notices.mjs";
import { otelModules } from "./otel-modules.mjs";
import { rehearse } from "./rehearsal.mjs";
import { startChunks } from "./start-chunks.mjs";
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
function bundle(input, output) {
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
    plugins: [textImports, otelModules, ...tuiPlugins],
    preserveEntrySignatures: "allow-extension",
    transform: { target: "node20" },
    output: {
      dir: dist,
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      dynamicImportInCjs: false,
      // Functions and classes keep their names, for stack traces. ASCII is quickest to read.
      minify: { compress: true, mangle: { keepNames: true }, codegen: { asciiOnly: true } },
      // The licences are in THIRD-PARTY-NOTICES.txt.
      comments: false,
      ...output,
    },
  });
}

const fronts = { tiro: "src/loader.ts", main: "src/main.ts", index: "src/index.ts" };
// These start often and need little, so they share no chunk with the engine.
const helpers = { "apply-patch": "src/apply-patch-main.ts", ...Object.fromEntries(workers) };
const [{ output }, { output: helperOutput }] = await Promise.all([
  bundle(fronts, { codeSplitting: startChunks() }),
  bundle(helpers, { chunkFileNames: "helper-[name]-[hash].cjs" }),
]);

cpSync(join(projectRoot, "src/bin"), join(dist, "bin"), { recursive: true });
cpSync(join(projectRoot, "src/frontends/library/api.ts"), join(dist, "index.d.cts"));
cpSync(new URL(import.meta.resolve("@jitl/quickjs-wasmfile-release-sync/wasm")), join(dist, "quickjs.wasm"));
const priceSource = join(projectRoot, "node_modules/@pydantic/genai-prices");
const notices = thirdPartyNotices([...output, ...helperOutput], [priceSource]);
writeFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), notices);
chmodSync(join(dist, "tiro.cjs"), 0o755);

const loaded = output.filter(({ name, isEntry }) => name === "main" || !isEntry);
const misread = loaded.find(({ code }) => !isAscii(Buffer.from(code)));
if (misread)
  throw new Error(`${misread.fileName} has a character past ASCII, which the loader would misread`);
const engine = loaded.find(({ name }) => name === "engine");
for (const chunk of loaded) if (chunk !== engine) writeBytecode(join(dist, chunk.fileName));
await rehearse(join(dist, "tiro.cjs")).catch((error) => {
  writeBytecode(join(dist, engine.fileName));
  console.warn(`Tiro will start a little later, because it had no rehearsal: ${error.message}`);
});
