import fc from "fast-check";
import { stringify } from "smol-toml";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { load } from "./load.ts";

const ORDINARY = { PATH: "/bin", HOME: "/home", GH_TOKEN: "gh", AWS_REGION: "eu", "A.B": "dot", AxB: "x" };
const KEYS = { OPENAI_API_KEY: "k", CODEX_API_KEY: "k", ANTHROPIC_API_KEY: "k", MINE: "k", MY_HEADER: "k" };
const INHERITED = { ...ORDINARY, ...KEYS, UNSET: undefined };

function filterFor(w, policy) {
  const unused = { env_key: "MINE", env_http_headers: { "X-Key": "MY_HEADER" } };
  w.write(
    "~/.tiro/config.toml",
    stringify({ shell_environment_policy: policy, model_providers: { unused } }),
  );
  return load(w).shell.filterEnvironment;
}

test.for([
  [{}, "PATH HOME GH_TOKEN AWS_REGION A.B AxB"],
  [{ inherit: "core" }, "PATH HOME"],
  [{ inherit: "none", set: { CI: "1" } }, "CI"],
  [{ ignore_default_excludes: false }, "PATH HOME AWS_REGION A.B AxB"],
  [{ exclude: ["aws_*", "H?ME", "A.B"] }, "PATH GH_TOKEN AxB"],
  [{ include_only: ["path", "OPENAI_API_KEY"], set: { CI: "1" } }, "PATH"],
  [{ filters: { "A*": "include", "AWS_*": "exclude" } }, "A.B AxB"],
])("%j leaves %s", ([policy, names], { w }) => {
  expect(Object.keys(filterFor(w, policy)(INHERITED)).join(" ")).toBe(names);
});

test("`set` overrules what is inherited, and brings a key back", ({ w }) => {
  const set = { PATH: "/opt", OPENAI_API_KEY: "mine" };
  expect(filterFor(w, { set })(INHERITED)).toEqual({ ...ORDINARY, ...set });
});

test("under any policy no inherited key gets through, and filtering twice changes nothing", ({ w }) => {
  const name = fc.constantFrom(...Object.keys(INHERITED));
  const patterns = fc.array(fc.oneof(name, fc.constantFrom("*", "*KEY", "a*", "?*_*", "(", "")), {
    maxLength: 3,
  });
  const fields = {
    inherit: fc.constantFrom("all", "core", "none"),
    ignore_default_excludes: fc.boolean(),
    exclude: patterns,
    include_only: patterns,
    set: fc.dictionary(name, fc.constant("set")),
  };
  const holds = fc.property(fc.record(fields, { requiredKeys: [] }), (policy) => {
    const filter = filterFor(w, policy);
    const once = filter(INHERITED);
    expect(Object.values(once)).not.toContain("k");
    expect(filter(once)).toEqual(once);
  });
  fc.assert(holds, { seed: 1 });
});
