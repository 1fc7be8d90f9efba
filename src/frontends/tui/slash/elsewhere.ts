// Codex's commands that Tiro does not offer, and what does their job here.
export const ELSEWHERE: Readonly<Record<string, string>> = {
  hooks: "It is there once a hook is set up.",
  rc: "tiro --remote attaches to an app server.",
  tui: "The transcript is in the terminal's own scrollback, and Ctrl+T shows it on the whole screen.",
};
