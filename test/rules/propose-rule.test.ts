import { expect, test } from "vitest";
import { proposePrefix } from "../../src/permissions/rules/propose-rule.ts";
import { ruleLines, rulesFrom } from "./support.ts";

const rules = rulesFrom(ruleLines("allow", "ls") + ruleLines("prompt", "npm publish"));

test.each([
  ["cargo test --all", "cargo test", "cargo test"],
  ["CI=1 cargo test a && cargo test b 2>&1", "cargo test", "cargo test"],
  ["python3 -m pytest -q", "python3 -m pytest", "python3 -m pytest"],
  // The command itself stands in for a suggestion that is missing, too broad or beside the point.
  ["cargo test --all", undefined, "cargo test --all"],
  ["git fetch origin", "git", "git fetch origin"],
  ["git -C app fetch", "git -C app", "git -C app fetch"],
  ["npm run build", "npm run", "npm run build"],
  ["cargo test", "cargo build", "cargo test"],
  ["ls && cargo test --all", "cargo test", "cargo test --all"],
  // No rule would do, or none is safe to offer.
  ["ls -l", "ls", undefined],
  ["npm publish", "npm publish", undefined],
  ["cargo test && cargo build", "cargo test", undefined],
  ["cargo test > log", "cargo test", undefined],
  ["cargo test $name", "cargo test", undefined],
  ["rm a", "rm", undefined],
  ["git push --force", "git push", undefined],
  ["sudo make install", "sudo make install", undefined],
  ["/bin/bash x.sh", "/bin/bash", undefined],
  ["timeout 5 cargo test", "timeout", undefined],
  ["python3.12 x.py", "python3.12", undefined],
  ["node -e 1", "node -e", undefined],
  ["./build.sh", "./build.sh", undefined],
])("for %j with the suggestion %j, the offer is %j", (script, suggestion, offer) => {
  expect(proposePrefix({ shell: "/bin/bash", script }, rules, suggestion?.split(" "))).toEqual(
    offer?.split(" "),
  );
});

test("nothing is offered where no rule can allow", () => {
  expect(proposePrefix({ shell: "pwsh", script: "cargo test" }, rules, ["cargo", "test"])).toBeUndefined();
});
