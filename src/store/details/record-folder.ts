import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { describeError, errorCode, isMissing, TiroError } from "../../base/errors.ts";
import { homeWriteError, writePrivateFile } from "../../base/private-files.ts";
import { MAX_FILE_MIB, readLimited } from "../../base/read-limited.ts";
import { namesIn } from "../rollout-files.ts";

const RECORD_FORMAT = 1;
const ENDING = ".json";

const Envelope = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ format: v.literal(RECORD_FORMAT), value: v.unknown() }),
);

/** One small file for each record, so that no two writers can undo each other. A key must be safe as a file's name. */
export class RecordFolder<Value> {
  readonly #folder: string;
  readonly #schema: v.GenericSchema<unknown, Value>;

  constructor(home: string, name: string, schema: v.GenericSchema<unknown, Value>) {
    this.#folder = join(home, "details", name);
    this.#schema = schema;
  }

  /** Undefined also for a record that is damaged, or of a later format. */
  get(key: string): Value | undefined {
    try {
      const envelope = v.safeParse(Envelope, readLimited(this.#path(key), MAX_FILE_MIB).toString());
      const record = envelope.success ? v.safeParse(this.#schema, envelope.output.value) : undefined;
      return record?.success ? record.output : undefined;
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw new TiroError(`Cannot read ${this.#path(key)}: ${describeError(error)}. Repair or remove it.`);
    }
  }

  all(): Value[] {
    const names = namesIn(this.#folder).filter((name) => name.endsWith(ENDING));
    return names.flatMap((name) => this.get(name.slice(0, -ENDING.length)) ?? []);
  }

  set(key: string, value: Value): void {
    try {
      writePrivateFile(this.#path(key), `${JSON.stringify({ format: RECORD_FORMAT, value })}\n`);
    } catch (error) {
      throw errorCode(error) ? homeWriteError(this.#folder, error) : error;
    }
  }

  remove(key: string): void {
    rmSync(this.#path(key), { force: true });
  }

  clear(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #path(key: string): string {
    return join(this.#folder, key + ENDING);
  }
}
