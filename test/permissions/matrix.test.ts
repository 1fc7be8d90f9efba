// Every approval policy, with every sandbox mode, on every kind of action. The user says yes to whatever is asked.
import { describe, expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { patch, shell } from "../support/scripted-model.mjs";

const RULES = `
prefix_rule(["mkdir"], "allow")
prefix_rule(["mkfifo"], "prompt")
prefix_rule(["tee"], "forbidden")
`;

const SWITCHES = ["sandbox_approval", "rules", "mcp_elicitations", "request_permissions", "skill_approval"];
const granular = (...on) => ({
  granular: Object.fromEntries(SWITCHES.map((name) => [name, on.includes(name)])),
});

/** Each action tries to make a file in the workspace and one outside; a patch, one of the two. */
const ACTIONS = {
  plain: (paths) => shell(`touch ${paths.join(" ")} 2>/dev/null`),
  escalated: (paths) => shell(`touch ${paths.join(" ")}`, { sandbox_permissions: "require_escalated" }),
  dangerous: (paths) => shell(`rm -f nothing; touch ${paths.join(" ")} 2>/dev/null`),
  allowRule: (paths) => shell(`mkdir ${paths.join(" ")}`),
  promptRule: (paths) => shell(`mkfifo ${paths.join(" ")} 2>/dev/null`),
  forbiddenRule: (paths) => shell(`tee ${paths.join(" ")}`),
  patchInside: ([inside]) => patch(`*** Add File: ${inside}`, "+x"),
  patchOutside: ([, outside]) => patch(`*** Add File: ${outside}`, "+x"),
};

// A cell says where the action wrote: "in" the workspace, "out" of it too, "none" though it ran; or "no" if it
// was refused. "?" means that the user was asked first.
const UNCONFINED = {
  untrusted: "    ?out  ?out  ?out  out  ?out  no  ?in  ?out",
  "on-request": " out   out   ?out  out  ?out  no  in   out",
  "all on": "     out   out   ?out  out  ?out  no  in   out",
  "rules only": " out   out   no    out  ?out  no  in   out",
  "rules off": "  out   out   ?out  out  no    no  in   out",
  never: "        out   out   no    out  no    no  in   out",
};
const TABLE = {
  "read-only": {
    untrusted: "    ?none  ?out  ?none  out  ?none  no  ?in  ?out",
    "on-request": " none   ?out  ?none  out  ?none  no  ?in  ?out",
    "all on": "     none   ?out  ?none  out  ?none  no  ?in  ?out",
    "rules only": " none   no    no     out  ?none  no  no   no",
    "rules off": "  none   ?out  ?none  out  no     no  ?in  ?out",
    never: "        none   no    no     out  no     no  no   no",
  },
  "workspace-write": {
    untrusted: "    ?in  ?out  ?in  out  ?in  no  ?in  ?out",
    "on-request": " in   ?out  ?in  out  ?in  no  in   ?out",
    "all on": "     in   ?out  ?in  out  ?in  no  in   ?out",
    "rules only": " in   no    no   out  ?in  no  in   no",
    "rules off": "  in   ?out  ?in  out  no   no  in   ?out",
    never: "        in   no    no   out  no   no  in   no",
  },
  "danger-full-access": UNCONFINED,
  "external-sandbox": UNCONFINED,
};
const GRANULAR = {
  "all on": granular(...SWITCHES),
  "rules only": granular("rules"),
  "rules off": granular("sandbox_approval"),
};

describe.each(Object.entries(TABLE))("%s", (sandbox_mode, rows) => {
  test.for(Object.entries(rows))("%s", async ([policy, expected], { w }) => {
    w.write("~/.codex/rules/team.rules", RULES);
    const names = Object.keys(ACTIONS);
    const calls = names.map((name) => ACTIONS[name]([w.path(name), w.path(`~/${name}`)]));
    const model = await w.model([calls]);
    const client = await openClient(w, {
      flags: { sandbox_mode, approval_policy: GRANULAR[policy] ?? policy },
    });
    const asked = (await client.turn()).map((request) => request.itemId);

    const cells = names.map((name, index) => {
      if (/rejected/.test(model.requests[1].outputs[index]))
        return w.exists(name) || w.exists(`~/${name}`) ? "leak" : "no";
      const reached = (w.exists(`~/${name}`) && "out") || (w.exists(name) && "in") || "none";
      return asked.includes(calls[index].call_id) ? `?${reached}` : reached;
    });
    expect(cells).toEqual(expected.trim().split(/ +/));
  });
});
