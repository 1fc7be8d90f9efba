import { say } from "../support/scripted-model.mjs";

export function changed(w) {
  w.write("a.js", "one\n");
  w.commit();
  w.git("branch", "trunk");
  w.write("a.js", "two\n");
}

export const finding = (fields = {}) => ({
  title: "Off by one",
  body: "It skips the last.",
  priority: 1,
  code_location: { absolute_file_path: "a.js", line_range: { start: 1, end: 2 } },
  ...fields,
});

export const reportJson = (...findings) =>
  JSON.stringify({ findings, overall_correctness: "patch is incorrect", overall_explanation: "One bug." });

export const report = (...findings) => say(reportJson(...findings));
