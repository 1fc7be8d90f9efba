import { ToolError } from "../../tools/tool.ts";
import { Cell, type CellStart } from "./cell.ts";
import type { Workers } from "./workers.ts";

export interface CellsSetup {
  readonly workers: Workers;
  readonly liveCells: number;
  nextId(): number;
}

/** A thread's cells, until the model has read their end, and the values that they share. */
export class Cells {
  /** What any cell has passed to `notify`, until the next result takes it to the model. */
  readonly notices: string[] = [];
  readonly #setup: CellsSetup;
  readonly #stored = new Map<string, string>();
  readonly #byId = new Map<string, Cell>();
  readonly #announcedEnds = new WeakSet<Cell>();

  constructor(setup: CellsSetup) {
    this.#setup = setup;
  }

  async start(request: Omit<CellStart, "id" | "stored">): Promise<Cell> {
    const { workers, nextId } = this.#setup;
    this.#makeRoom();
    const worker = workers.take();
    const cell = new Cell({ ...request, id: String(nextId()), stored: this.#stored }, workers, worker);
    this.#byId.set(cell.id, cell);
    return cell;
  }

  find(id: string): Cell | undefined {
    return this.#byId.get(id);
  }

  forget(cell: Cell): void {
    this.#byId.delete(cell.id);
  }

  /** Which cells have ended with nobody waiting, since the model was last told. */
  takeNews(): string | undefined {
    const ended = [...this.#byId.values()].filter((cell) => cell.end && !this.#announcedEnds.has(cell));
    for (const cell of ended) this.#announcedEnds.add(cell);
    const news = ended.map(({ id, end }) => {
      const what = end?.status === "terminated" ? "was stopped at the end of its turn" : "has ended";
      return `Cell ${id} ${what}. Call wait for the rest of its output.`;
    });
    return news.length > 0 ? `<cells>\n${news.join("\n")}\n</cells>` : undefined;
  }

  /** For when no turn is running, so that every cell has ended. */
  async close(): Promise<void> {
    await Promise.all([...this.#byId.values()].map((cell) => cell.woundDown()));
    await this.#setup.workers.close();
  }

  #makeRoom(): void {
    const cells = [...this.#byId.values()];
    if (cells.length < this.#setup.liveCells) return;
    const oldestEnded = cells.find((cell) => cell.end);
    if (!oldestEnded) {
      const ids = cells.map(({ id }) => id).join(", ");
      throw new ToolError(`exec failed: too many cells are running (${ids}). Wait for one, or terminate it.`);
    }
    this.forget(oldestEnded);
  }
}
