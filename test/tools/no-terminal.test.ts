import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";

test.for(["gpt-5.5", "unknown"])(
  "with terminals off, %s is offered none and gets none",
  async (slug, { w }) => {
    const steps = [shell("touch with", { tty: true }), shell("touch without", { tty: false })];
    const top = 'sandbox_mode = "danger-full-access"\nfeatures.unified_exec_tty = false';
    const { requests } = await w.model(steps, { slug, top });
    await (await openClient(w)).run("go");
    const { parameters } = requests[0].body.tools.find(({ name }) => name === "exec_command");
    expect(Object.keys(parameters.properties)).not.toContain("tty");
    expect(requests[1].output).toContain("turned terminals off");
    expect([w.exists("with"), w.exists("without")]).toEqual([false, true]);
  },
);
