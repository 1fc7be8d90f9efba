// The real SoX, with files for devices: ALSA's `file` plug-in reads the microphone from a named pipe.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect } from "vitest";
import { findSox } from "../../src/frontends/tui/voice/sox.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";
import { openUi } from "../tui/support.ts";
import { startRealtime, toneFile, voiceConfig } from "./support.ts";

const lacksSox = process.platform !== "linux" || !fs.existsSync("/usr/bin/sox");

/** Returns the end of the pipe that speaks into the microphone. */
function installDevices(w) {
  execFileSync("mkfifo", [w.path("~/microphone")]);
  const device = (name, fields) => `pcm.${name} { type file; slave.pcm { type null }; ${fields} }\n`;
  w.write(
    "~/.asoundrc",
    device("in", `file "/dev/null"; infile "${w.path("~/microphone")}"`) +
      device("out", `file "${w.path("~/speaker")}"`),
  );
  const pipe = fs.openSync(w.path("~/microphone"), "r+");
  w.defer(() => fs.closeSync(pipe));
  return pipe;
}

/** The environment of each SoX that runs in this world. */
function soxEnvironments(w) {
  return processesWith("/usr/bin/sox\0").flatMap((pid) => {
    try {
      return [fs.readFileSync(`/proc/${pid}/environ`, "utf8")].filter((text) => text.includes(w.home));
    } catch {
      return [];
    }
  });
}

test.skipIf(lacksSox)("/voice listens, shows both sides, plays the answer, and turns off", async ({ w }) => {
  const microphone = installDevices(w);
  const [question, answer] = [toneFile(w, "question.pcm", 440, 1), toneFile(w, "answer.pcm", 660, 1)];
  const realtime = await startRealtime(w);
  await w.model([say("All 3 pass.")], voiceConfig(realtime, '[audio]\nmicrophone = "in"\nspeaker = "out"'));
  const ui = await openUi(w);
  await ui.enter("/voice");
  await ui.sees("● Microphone on");
  fs.writeSync(microphone, question);
  await until(() => realtime.audio().length >= 24_000);
  expect(realtime.audio().subarray(0, 24_000).equals(question.subarray(0, 24_000))).toBe(true);

  realtime.hears("please run the tests");
  realtime.delegates("c1", "run tests");
  await realtime.gets("response.create");
  realtime.plays(answer);
  realtime.send({ type: "response.output_audio_transcript.done", transcript: "They pass.\x1b[2J" });
  await ui.sees("you   please run the tests", "› run tests", "All 3 pass.", "voice They pass.\\x1b[2J");
  await until(() => w.exists("~/speaker") && w.read("~/speaker", null).length >= 24_000);
  expect(w.read("~/speaker", null).subarray(0, 24_000).equals(answer.subarray(0, 24_000))).toBe(true);
  expect(soxEnvironments(w).map((text) => text.includes(w.env.MOCK_KEY))).toEqual([false, false]);

  realtime.send({ type: "input_audio_buffer.speech_started", item_id: "heard" });
  await until(() => soxEnvironments(w).length === 1);
  await ui.enter("/voice");
  await ui.sees("The microphone is off");
  await ui.lacks("Microphone on");
  await until(() => soxEnvironments(w).length + realtime.connections() === 0);

  await ui.enter("/voice");
  await ui.sees("● Microphone on");
  realtime.socket.terminate();
  await ui.sees(/lost\s+its\s+connection/);
  await until(() => soxEnvironments(w).length === 0);

  await ui.enter("/voice");
  await until(() => soxEnvironments(w).length === 1);
  await ui.enter("/quit");
  expect(await ui.exited).toBe(0);
  await until(() => soxEnvironments(w).length === 0);
});

test.skipIf(lacksSox)("F8 starts the voice, and after F9 only silence is sent", async ({ w }) => {
  const microphone = installDevices(w);
  const realtime = await startRealtime(w);
  await w.model([], voiceConfig(realtime, '[audio]\nmicrophone = "in"\nspeaker = "out"'));
  const ui = await openUi(w);
  ui.type("\x1b[19~");
  await ui.sees("● Microphone on");
  ui.type("\x1b[20~");
  await ui.sees("Microphone muted");
  fs.writeSync(microphone, toneFile(w, "aside.pcm", 440, 1));
  await until(() => realtime.audio().length >= 24_000);
  expect(realtime.audio().every((byte) => byte === 0)).toBe(true);
  ui.type("\x1b[19~");
  await ui.sees("The microphone is off");
  await until(() => soxEnvironments(w).length === 0);
});

test.skipIf(lacksSox)("dictation goes into the draft, as text", async ({ w }) => {
  installDevices(w);
  const realtime = await startRealtime(w);
  const tables = '[realtime]\ntype = "transcription"\n[audio]\nmicrophone = "in"\nspeaker = "out"';
  await w.model([], voiceConfig(realtime, tables));
  const ui = await openUi(w);
  await ui.enter("/voice");
  await ui.sees("● Microphone on");
  realtime.hears("run the\x1b[2J tests");
  await ui.sees("─\n› run the\\x1b[2J tests\n─");
  ui.type("\x1b[19~");
  await ui.sees("The microphone is off");
  await until(() => soxEnvironments(w).length === 0);
});

test.skipIf(lacksSox)("a microphone that cannot be opened ends the conversation", async ({ w }) => {
  const realtime = await startRealtime(w);
  await w.model([], voiceConfig(realtime, '[audio]\nmicrophone = "absent"'));
  const ui = await openUi(w, [], { columns: 200 });
  await ui.enter("/voice");
  await ui.sees(/The microphone stopped \(.*sox FAIL.*audio\.microphone/s, "The microphone is off");
  await until(() => realtime.connections() === 0);
});

test("a SoX in a writable folder counts as missing", ({ w }) => {
  w.write("bin/sox", "#!/bin/sh\n", 0o755);
  const env = { PATH: w.path("bin"), HOME: w.home };
  const system = ["/usr", "/bin", "/sbin"];
  expect(findSox(env, system)).toMatchObject({ path: w.path("bin/sox"), env: { HOME: w.home } });
  expect(findSox(env, [...system, w.home]).env.HOME).toBeUndefined();
  expect(() => findSox(env, [...system, w.cwd])).toThrow(/Voice needs SoX.*apt install sox/);
});
