import { yellow } from "../style.ts";

/** The text above a dialog's answers, a page at a time. */
export class PagedBody {
  /** Whether its end has been in view. */
  isRead = false;
  readonly #layOut: (width: number) => string[];
  #laidOut: { readonly width: number; readonly lines: string[] } | undefined;
  #top = 0;
  #rows = 1;

  constructor(layOut: (width: number) => string[]) {
    this.#layOut = layOut;
  }

  turn(pages: number): void {
    this.#top += pages * this.#rows;
  }

  render(width: number, room: number, mustBeRead: boolean): string[] {
    if (this.#laidOut?.width !== width) this.#laidOut = { width, lines: this.#layOut(width) };
    const { lines } = this.#laidOut;
    this.isRead ||= lines.length <= Math.max(0, room);
    if (lines.length === 0) return [];
    if (lines.length <= room) return ["", ...lines];
    this.#rows = Math.max(1, room - 1);
    this.#top = Math.max(0, Math.min(this.#top, lines.length - this.#rows));
    const end = this.#top + this.#rows;
    this.isRead ||= end >= lines.length;
    const advice =
      mustBeRead && !this.isRead ? "Read to the end to say yes: PgDn." : "PgDn and PgUp show the rest.";
    const place = `  Lines ${this.#top + 1}–${end} of ${lines.length}. ${advice}`;
    return ["", ...lines.slice(this.#top, end), yellow(place)];
  }
}
