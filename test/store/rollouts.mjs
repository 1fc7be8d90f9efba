// Writes rollouts as either agent would have left them.
import fs from "node:fs";

export const DAY_MS = 86_400_000;
const START = Date.parse("2024-01-02T03:04:05.000Z");

export const line = (type, payload, ordinal) =>
  `${JSON.stringify({ timestamp: "2024-01-02T03:04:05.000Z", ordinal, type, payload })}\n`;
export const event = (type, fields, ordinal) => line("event_msg", { type, ...fields }, ordinal);
export const message = (role, text) => ({
  type: "message",
  role,
  content: [{ type: role === "assistant" ? "output_text" : "input_text", text }],
});
export const said = (role, text, ordinal) => line("response_item", message(role, text), ordinal);

/** The higher `number`, the later the thread was started and last updated. */
export function storeThread(w, number, options = {}) {
  const {
    home = ".tiro",
    spacingMs = DAY_MS / 4,
    meta = {},
    body = said("user", `task ${number}`),
  } = options;
  const time = START + number * spacingMs;
  const hex = time.toString(16).padStart(12, "0");
  const id = `${hex.slice(0, 8)}-${hex.slice(8)}-7000-8000-${String(number).padStart(12, "0")}`;
  const timestamp = new Date(time).toISOString();
  const name = `rollout-${timestamp.slice(0, 19).replaceAll(":", "-")}-${id}.jsonl`;
  const first = line("session_meta", { id, timestamp, cwd: w.cwd, source: "exec", ...meta });
  const path = w.write(
    `~/${home}/sessions/${timestamp.slice(0, 10).replaceAll("-", "/")}/${name}`,
    first + body,
  );
  fs.utimesSync(path, new Date(time), new Date(time));
  return { id, path };
}
