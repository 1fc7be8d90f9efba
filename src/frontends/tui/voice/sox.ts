// The microphone and the speaker, through SoX. Audio passes through pipes and touches no file.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { describeError, TiroError } from "../../../base/errors.ts";
import type { ProcessEnv } from "../../../config/config.ts";
import { BYTES_PER_SAMPLE, VOICE_SAMPLE_RATE } from "../../../protocol/extensions/voice.ts";
import { isOutOfReach, TrustedPrograms } from "../../../sandbox/trusted-programs.ts";

/** Its buffer holds 40 ms, which is all the delay that it adds. */
const OPTIONS = ["-q", "-V1", "--buffer", "1920"];
const FORMAT = ["-r", String(VOICE_SAMPLE_RATE), "-e", "signed", "-b", "16", "-c", "1"];
const PIPE = ["-t", "raw", ...FORMAT, "-L", "-"];
/** If the device cannot use the format, SoX converts. */
const DEVICE = [...FORMAT, "-d"];
/** Nearly six minutes. */
const MAX_UNPLAYED_BYTES = 16 * 1024 * 1024;
const KEPT_COMPLAINT_LENGTH = 1000;
const SOUND_VARIABLES = ["AUDIODRIVER", "AUDIODEV", "PULSE_SERVER", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS"];
/** A sound library reads settings in these, and its settings can name programs. */
const SOUND_FOLDERS = ["HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"];

export interface Sox {
  readonly path: string;
  readonly env: ProcessEnv;
}

export function findSox(env: ProcessEnv, writableRoots: readonly string[]): Sox {
  const programs = new TrustedPrograms(env.PATH, writableRoots);
  const path = programs.find("sox");
  if (!path)
    throw new TiroError(
      "Voice needs SoX, outside every folder that the agent can write. Install it: apt install sox, or brew install sox.",
    );
  const folders = SOUND_FOLDERS.filter((name) => isOutOfReach(env[name] ?? "", writableRoots));
  const passed = Object.fromEntries([...SOUND_VARIABLES, ...folders].map((name) => [name, env[name]]));
  return { path, env: { ...passed, ...programs.environment } };
}

/** Yields whole samples until `signal` aborts, and throws if SoX ends before that. */
export async function* record(
  sox: Sox,
  device: string | undefined,
  signal: AbortSignal,
): AsyncIterable<Buffer> {
  const { child, ended } = start(sox, [...DEVICE, ...PIPE], device, signal);
  let rest = Buffer.alloc(0);
  for await (const chunk of child.stdout) {
    if (signal.aborted) return;
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.length - (bytes.length % BYTES_PER_SAMPLE);
    rest = bytes.subarray(end);
    if (end > 0) yield bytes.subarray(0, end);
  }
  const cause = await ended;
  if (!signal.aborted)
    throw new TiroError(
      `The microphone stopped (${cause}). Check the device, or name one in audio.microphone.`,
    );
}

export class Loudspeaker {
  readonly #sox: Sox;
  readonly #device: string | undefined;
  readonly #onFailure: (error: TiroError) => void;
  #player: { readonly child: ChildProcessWithoutNullStreams; readonly stop: AbortController } | undefined;

  constructor(sox: Sox, device: string | undefined, onFailure: (error: TiroError) => void) {
    this.#sox = sox;
    this.#device = device;
    this.#onFailure = onFailure;
  }

  /** Drops the audio while too much waits to be played. */
  play(audio: Buffer): void {
    const { stdin } = this.#player?.child ?? this.#open();
    if (stdin.writableLength + audio.length <= MAX_UNPLAYED_BYTES) stdin.write(audio);
  }

  /** Stops at once, and forgets what has not been played. */
  silence(): void {
    this.#player?.stop.abort();
    this.#player = undefined;
  }

  #open(): ChildProcessWithoutNullStreams {
    const stop = new AbortController();
    const { child, ended } = start(this.#sox, [...PIPE, ...DEVICE], this.#device, stop.signal);
    this.#player = { child, stop };
    void ended.then((cause) => {
      const advice = "Check the device, or name one in audio.speaker.";
      if (!stop.signal.aborted) this.#onFailure(new TiroError(`The speaker stopped (${cause}). ${advice}`));
    });
    return child;
  }
}

/** `ended` gives the cause, and never rejects. */
function start(
  sox: Sox,
  words: readonly string[],
  device: string | undefined,
  signal: AbortSignal,
): { child: ChildProcessWithoutNullStreams; ended: Promise<string> } {
  const env = { ...sox.env, ...(device && { AUDIODEV: device }) };
  // After a gentler signal, SoX goes on waiting for its device.
  const child = spawn(sox.path, [...OPTIONS, ...words], { env, cwd: "/", signal, killSignal: "SIGKILL" });
  let complaint = "";
  child.stdin.on("error", () => {});
  child.stderr.on("data", (text) => {
    complaint = (complaint + text).slice(-KEPT_COMPLAINT_LENGTH);
  });
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(describeError(error)));
    child.on("close", (code, killer) =>
      resolve(complaint.trim().split("\n").at(-1) || `SoX ended with ${killer ?? code}`),
    );
  });
  return { child, ended };
}
