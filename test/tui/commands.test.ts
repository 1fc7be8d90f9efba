import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { openUi, seesAtRest } from "./support.ts";
import { ctrl } from "./terminal.mjs";

const UNTIL_TOLD = "echo star''ted; until [ -e done ]; do sleep 0.05; done; echo fini''shed";

sandboxTest("Ctrl+B lets the turn go on, and the command ends in the background", async ({ w }) => {
  const { requests } = await w.model([shell(UNTIL_TOLD, { yield_time_ms: 30_000 }), say("Moving on.")]);
  const ui = await openUi(w, ["go"]);
  await ui.sees("│ started", "ctrl+b to background");
  ui.type(ctrl("b"));
  await seesAtRest(ui, "Put 1 command in the background", "Moving on.", "1 command running");
  expect(requests[1].text).toMatch(
    /Process running with session ID.*started.*put this command in the background/s,
  );
  w.write("done", "");
  await ui.sees("│ finished");
});

test("a question on the side shows its cost", async ({ w }) => {
  const { url } = await w.model([say("Noted."), say("It was plum.")]);
  w.write("~/.tiro/config.toml", `model_provider = "openai"\nopenai_base_url = "${url}"\n`);
  const ui = await openUi(w, ["-m", "gpt-5.5", "remember plum"], { env: { OPENAI_API_KEY: "sk-sample" } });
  await seesAtRest(ui, "Noted.");
  await ui.enter("/side which fruit?");
  await ui.sees("Not part of the thread · <$0.01");
});

sandboxTest("a question on the side sees the thread, changes no file, and leaves no trace", async ({ w }) => {
  const script = [say("Noted."), shell("echo x > side.txt"), say("It was plum."), say("Next.")];
  const { requests } = await w.model(script);
  const ui = await openUi(w, ["-s", "workspace-write", "remember plum"]);
  await seesAtRest(ui, "Noted.");
  await ui.enter("/btw which fruit?");
  await ui.sees("It was plum.", "Not part of the thread");
  expect(requests[1].said("user")).toMatch(/remember plum.*which fruit/s);
  expect(w.exists("side.txt")).toBe(false);

  await ui.enter("go on");
  await seesAtRest(ui, "Next.");
  expect(requests[3].text).not.toMatch(/which fruit|It was plum|on the side/);
  expect(w.rollouts()).toHaveLength(1);
});

test("the effort and the folder change, and a thread is archived or deleted", async ({ w }) => {
  w.write("app/AGENTS.md", "Mind the app.");
  const { requests } = await w.model((_request, _response, index) => say(`Answer ${index + 1}.`));
  const ui = await openUi(w, [], { rows: 50 });
  ui.type("two words", ctrl("w"));
  await ui.sees("› two\n");
  ui.type("\x1bz");
  await ui.sees("› two words\n");
  ui.type(ctrl("u"), "\x1b.");
  await ui.sees(/The model is now \S+ high/);
  await ui.enter("/cd app");
  await ui.sees(/Now working in \S*app/);
  await ui.enter("/status");
  await ui.sees(/Instructions +AGENTS.md/);
  await ui.enter("first");
  await seesAtRest(ui, "Answer 1.");
  expect(requests[0].text).toMatch(/Mind the app/);
  expect(requests[0].body.reasoning.effort).toBe("high");

  await ui.enter("/archive");
  await ui.sees("Archived the thread");
  expect((await w.run(["threads", "--all", "--archived"])).stdout).toContain("first");
  await ui.enter("second");
  await seesAtRest(ui, "Answer 2.");
  const [path] = w.rollouts();
  await ui.enter("/delete");
  await ui.sees("for good?");
  ui.type("y");
  await ui.sees("Deleted the thread");
  expect(w.exists(path)).toBe(false);
  await ui.enter("/tui");
  await ui.sees("There is no command /tui. The transcript");
});
