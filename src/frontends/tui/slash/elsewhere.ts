// Codex's commands that Tiro does not offer, and what does their job here.
export const ELSEWHERE: Readonly<Record<string, string>> = {
  config: "Edit config.toml in Tiro's home.",
  experimental: "Set [features] in config.toml.",
  fast: 'Set service_tier = "fast" in config.toml.',
  hooks: "It is there once a hook is set up.",
  logout: "Run tiro logout.",
  mention: "Type @ and the start of a file's name.",
  presets: "Save the prompt as a skill, and type $ to use it.",
  raw: "The transcript is in the terminal's own scrollback, and /export saves it.",
  theme: "Tiro uses the terminal's own colours.",
  vim: "Ctrl+G edits the draft in your own editor.",
  warnings: "Warnings are in the transcript, which Ctrl+T searches.",
  worktree: "Run tiro --worktree, or tiro fork --worktree.",
};
