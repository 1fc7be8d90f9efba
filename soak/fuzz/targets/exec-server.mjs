// The peer with the real schemas of both ends. Its handlers do nothing, so no spoilt call can act.
import { Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { TiroError } from "../../../src/base/errors.ts";
import { CLIENT_METHODS, SERVER_METHODS } from "../../../src/environment/remote/methods.ts";
import { Peer } from "../../../src/environment/remote/peer.ts";
import { mutateJson } from "../mutate.mjs";
import { requireDeliberate, verdictOn } from "../verdict.mjs";

const METHODS = { ...SERVER_METHODS, ...CLIENT_METHODS };
const confinement = {
  ...{ rules: [{ path: "/a", access: "write" }], workspaces: ["/a"], links: [], deniedGlobs: [] },
  ...{ hasDeniedReads: false, network: "off", unixSockets: "own" },
};
const command = { shell: "sh", script: "true", login: false };
const CALLS = {
  describe: { protocol: 1, cwd: "a" },
  read: { path: "/a/b", confinement },
  commit: { edits: [{ type: "write", path: "/a/b", bytes: "YQ==", mode: 420 }] },
  spawn: { process: 1, command, cwd: "/a", variables: { A: "b" }, confinement, io: "pipe" },
  exited: { process: 1, code: 0, repairs: ["a"] },
  askAboutHost: { process: 1, destination: { host: "a.test", port: 80, protocol: "http" } },
};
const MESSAGES = [
  ...Object.entries(CALLS).map(([method, params]) => ({ id: 5, method, params })),
  { id: 1, result: { bytes: "YQ==", mode: 420 } },
  { id: 1, error: "no" },
];

async function feed(line) {
  const problems = [];
  const output = new Writable({
    write(sent, _encoding, done) {
      problems.push(...[JSON.parse(sent).error ?? []].flat());
      done();
    },
  });
  const handlers = Object.fromEntries(Object.keys(METHODS).map((name) => [name, () => undefined]));
  const onFault = (problem) => problems.push(problem);
  const peer = new Peer({ own: METHODS, theirs: METHODS, handlers, output, onFault, onSilence() {} });
  const ownCall = verdictOn(() => peer.call("read", { path: "/a" }), TiroError);
  peer.receive(Buffer.from(`${line}\n`));
  await nextTurn();
  peer.end(new TiroError("The connection has ended."));
  await ownCall;
  for (const problem of problems) requireDeliberate(problem);
  return problems.length > 0 ? "refused" : "accepted";
}

export const execServer = () => ({ make: (dice) => mutateJson(dice.pick(MESSAGES), dice), feed });
