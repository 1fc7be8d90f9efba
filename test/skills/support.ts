import { openClient } from "../support/engine.ts";
import { say } from "../support/scripted-model.mjs";

export const skillText = (name, body = "", description = `About ${name}`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`;

export const writeSkill = (w, folder, name, body) =>
  w.write(`${folder}/${name}/SKILL.md`, skillText(name, body));

/** A thread whose model always answers. `ask` runs a turn, and gives its last request. */
export async function openThread(w, options = {}, request = {}) {
  const { requests } = await w.model(() => say("ok"), options);
  const client = await openClient(w, {}, request);
  async function ask(input) {
    const end = await client.run(typeof input === "string" ? input : { type: "input", input });
    if (end.status !== "completed") throw new Error(JSON.stringify(end));
    return requests.at(-1);
  }
  const warnings = () =>
    client.seen.flatMap((event) => (event.type === "warning" ? event.message : [])).join("\n");
  return { ...client, ask, warnings };
}
