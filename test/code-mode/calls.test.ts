import { expect } from "vitest";
import { PNG, sandboxTest, test } from "../support/fixtures.ts";
import { chat, patchText, say, shell } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";
import { brief, CURRENT, js, resultsOf, startTurn, wait } from "./support.ts";

const run = (cmd, options = {}) => `await tools.exec_command(${JSON.stringify({ cmd, ...options })})`;
const ESCALATED = { sandbox_permissions: "require_escalated", justification: "needed" };
const ASKING = { top: 'sandbox_mode = "read-only"\napproval_policy = "on-request"' };

sandboxTest(
  "nested calls have their values, items and sandbox, and hidden tools stay callable",
  async ({ w }) => {
    w.write("dot.png", PNG);
    const { requests, last, items } = await w.turn(
      [
        js(
          `text(await tools.apply_patch(${JSON.stringify(patchText("*** Add File: a.txt", "+one"))})); text(${run("cat a.txt; exit 3")})`,
        ),
        js(`text((${run("seq 20000")}).output.length)`),
        js(`${run(`touch ${w.path("~/out")}`)}`),
        js(`try { ${run("true", ESCALATED)} } catch (reason) { text(reason) }`),
        js(`const { session_id } = ${run("read x; echo got $x", { tty: true, yield_time_ms: 1 })};
          text((await tools.write_stdin({ session_id, chars: "it\\n", yield_time_ms: 30000 })).output)`),
        shell("echo direct"),
        js('image(await tools.view_image({ path: "dot.png" }))'),
      ],
      CURRENT,
    );

    const [patched, long, denied, refused, typed, direct] = last.outputs.map(brief);
    expect(patched).toMatch(
      /^Script completed\|{}\n{"chunk_id":"\w{6}","wall_time_seconds":[\d.]+,"exit_code":3,"original_token_count":1,"output":"one\\n"}$/,
    );
    expect(long).toBe("Script completed|108894");
    expect(denied).toMatch(/^Script completed\|Sandbox: writing .* was denied/);
    expect(w.exists("~/out")).toBe(false);
    expect(refused).toMatch(/^Script completed\|exec_command failed: .*Rejected/);
    expect(typed).toContain("got it");
    expect(direct).toContain("Output:\ndirect");
    expect(last.body.input.at(-1).output[1].image_url).toBe(
      `data:image/png;base64,${PNG.toString("base64")}`,
    );
    expect(items.slice(0, 2).map(({ type }) => type)).toEqual(["file_change", "command_execution"]);

    const declared = requests[0].body.input[0].tools.flatMap(({ tools }) => tools);
    expect(declared.map(({ name }) => name)).toEqual(["exec", "wait", "send_message_to_user_async", "sleep"]);
    expect(declared[0].description).toMatch(
      /exec_command\(args: {\n {2}cmd: string;.*apply_patch\(input: string\)/s,
    );
    expect(requests[0].raw.length).toBeLessThan(11_000);
  },
);

test("an interrupt ends a cell and its command, also after the cell has yielded", async ({ w }) => {
  const marker = `sleep 600.${process.pid}`;
  const command = run(`touch started; ${marker}`, { yield_time_ms: 30_000 });
  const hang = () => undefined;
  const { thread, requests, next, send } = await startTurn(w, [
    js(`yield_control(); ${command}`),
    hang,
    wait(1),
  ]);
  await until(() => w.exists("started") && requests.length === 2);
  thread.submit({ type: "interrupt" });
  expect((await next("turnCompleted")).end.status).toBe("interrupted");

  send();
  await next("turnCompleted");
  expect(requests[2].text).toContain("Cell 1 was stopped");
  expect(brief(requests[3].output)).toBe("Script terminated|");
  await until(() => processesWith(marker).length === 0);
});

sandboxTest("a nested call is put to the user, and does not run once its cell has ended", async ({ w }) => {
  const abandoned = `tools.exec_command(${JSON.stringify({ cmd: "touch late", ...ESCALATED })});
    while ((${run("test -e asked")}).exit_code);`;
  const script = [js(run("touch approved", ESCALATED)), js(abandoned), () => undefined];
  const { thread, requests, next } = await startTurn(w, script, ASKING);
  const approve = ({ request }) =>
    thread.submit({ type: "answerApproval", requestId: request.id, answer: request.choices[0] });

  approve(await next("approvalRequested"));
  const late = await next("approvalRequested");
  expect(w.exists("approved")).toBe(true);
  w.write("asked", "");
  await until(() => requests.length === 3);
  expect(requests[2].output).toContain("had not awaited");

  expect((await next("approvalResolved")).requestId).toBe(late.request.id);
  let event = await next("itemCompleted");
  while (event.item.id !== late.request.itemId) event = await next("itemCompleted");
  expect([event.item.status, w.exists("late")]).toEqual(["declined", false]);
});

test("the same cell with the same results ends the turn, whatever its wall times, but waiting does not", async ({
  w,
}) => {
  const polls = Array.from({ length: 11 }, () => wait(1, { yield_time_ms: 0 }));
  await resultsOf(w, [js("yield_control(); await new Promise((r) => setTimeout(r, 1e9))"), ...polls]);
  expect(w.decisions().filter(({ kind }) => kind === "repetition")).toEqual([]);

  const { next, requests } = await startTurn(w, () => js(`text(${run("echo same")})`));
  expect((await next("turnCompleted")).end.error.message).toContain("The model is stuck");
  expect(requests).toHaveLength(10);
});

sandboxTest(
  "the automatic reviewer works in code mode, and no score vouches for a cell's calls",
  async ({ w }) => {
    w.write("evidence", "heron");
    const { requests } = await w.turn(
      [
        js(run("touch made", ESCALATED)),
        js(`text((${run("cat evidence")}).output)`),
        say('{"outcome":"deny","rationale":"it is not needed"}'),
      ],
      {
        ...CURRENT,
        top: 'approval_policy = "on-request"\napprovals_reviewer = "auto_review"',
        tables: '[auto_review]\nscorer_model = "gpt-5.5"',
      },
    );
    expect(brief(requests[2].output)).toBe("Script completed|heron");
    expect(requests[3].output).toMatch(/^Script failed.*it is not needed/s);
    expect(w.exists("made")).toBe(false);
  },
);

test("a thread goes on from code mode to plain tools and back, and each model is told", async ({ w }) => {
  const sandbox = "danger-full-access";
  const { threadId } = await w.turn([js('text("from a cell")')], { ...CURRENT, sandbox });
  const resume = { sandbox, args: ["resume", threadId] };

  const plain = await w.turn([shell("echo plain")], resume);
  expect(plain.last.body.tools.map(({ name }) => name)).toContain("exec_command");
  expect(plain.last.outputs).toEqual([
    expect.stringContaining("from a cell"),
    expect.stringContaining("plain"),
  ]);
  expect(plain.last.said("developer").match(/<model_switch>\n.*gpt-5\.5/g)).toHaveLength(1);

  const back = await w.turn([js("yield_control(); for (;;);")], { ...resume, ...CURRENT });
  expect(brief(back.last.output)).toBe("Script running with cell ID 2|");
  expect(back.last.text).toMatch(/<model_switch>[^<]*gpt-6\.3-astra/);
  const switches = w.decisions().filter(({ outcome }) => outcome === "switched");
  expect(switches.map(({ subject }) => subject)).toEqual(["gpt-5.5", "gpt-6.3-astra"]);
});

test("where there are no free-form tools, exec is a function of one string", async ({ w }) => {
  const exec = { name: "exec", arguments: JSON.stringify({ input: "text(6 * 7)" }) };
  const { last } = await w.turn(
    [
      chat([{ tool_calls: [{ index: 0, id: "c1", function: exec }] }], "tool_calls"),
      chat([{ content: "ok" }]),
    ],
    { slug: "local", wire: "chat", sandbox: "danger-full-access", tables: "[features]\ncode_mode = true" },
  );
  expect(last.body.tools[0].function).toMatchObject({ name: "exec", parameters: { required: ["input"] } });
  expect(last.body.messages.at(-1).content).toMatch(/^Script completed.*42$/s);
});
