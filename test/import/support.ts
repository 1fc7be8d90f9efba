import { engineOf } from "../support/engine.ts";

const said = (w, type, content, fields = {}) =>
  JSON.stringify({ type, cwd: w.cwd, timestamp: "2026-01-02T10:00:00Z", message: { content }, ...fields });

/** A setup of Claude Code with one thing of each kind. */
export function writeClaudeSetup(w) {
  const hook = { type: "command", command: "touch hooked", timeout: 5 };
  const settings = {
    env: { EDITOR_MODE: "plain", NOTHING: null, ANTHROPIC_MODEL: "opus", DEPLOY_TOKEN: "0123456789abcdef" },
    permissions: { allow: ["Bash(rm:*)"], defaultMode: "bypassPermissions" },
    hooks: {
      UserPromptSubmit: [{ hooks: [hook, { type: "prompt", prompt: "Judge it" }] }],
      Notification: [{ hooks: [hook] }],
    },
  };
  w.write("~/.claude/settings.json", JSON.stringify(settings));
  w.write("~/.claude/CLAUDE.md", "Be brief.\n");
  w.write(
    "~/.claude/commands/git/fix.md",
    "---\nargument-hint: [a] [b]\ndescription: 'Fix: it'\n---\nMend $ARGUMENTS.",
  );
  w.write(
    "~/.claude/agents/a.md",
    "---\r\nname: scout\r\ndescription: >\r\n  Finds\r\n  code\r\ntools: Read, Grep\r\n---\r\nLook.",
  );
  const conversation = [
    said(w, "user", "<command-name>/clear</command-name>"),
    said(w, "user", "remember plum"),
    "{torn",
    said(w, "assistant", [{ type: "text", text: "Noted, plum." }, { type: "tool_use" }]),
    said(w, "user", [{ type: "tool_result", content: "tool output" }]),
    said(w, "assistant", "an aside", { isSidechain: true }),
  ];
  w.write("~/.claude/projects/p/one.jsonl", `${conversation.join("\n")}\n`);
}

export function importerOf(w) {
  const engine = engineOf(w);
  const config = { cwd: w.cwd };
  const plan = () => engine.request("planImport", { config });
  const run = (choices) => engine.request("runImport", { config, choices });
  return { engine, config, plan, run, runAll: async () => run((await plan()).entries) };
}
