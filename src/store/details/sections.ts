// The groups into which a client sorts threads, such as the pinned ones.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { isUuid, uuidV7 } from "../../base/ids.ts";
import { reranked, UNRANKED } from "./ranks.ts";
import { RecordFolder } from "./record-folder.ts";

const text = v.nullish(v.string(), null);
const id = v.pipe(v.string(), v.uuid());
export const AppearanceSchema = v.object({ icon: text, color: text });
const SectionSchema = v.object({ id, name: v.string(), appearance: v.nullable(AppearanceSchema) });
const PlaceSchema = v.object({ threadId: id, sectionId: id, rank: v.number(), enteredAt: v.number() });

export type Section = v.InferOutput<typeof SectionSchema>;
type Place = v.InferOutput<typeof PlaceSchema>;

/** Codex's clients know it by this id. */
const PINNED: Section = { id: "01984de2-8f74-7c91-a3b2-5c5e937cf318", name: "Pinned", appearance: null };

export class Sections {
  readonly #sections: RecordFolder<Section>;
  readonly #places: RecordFolder<Place>;

  constructor(home: string) {
    this.#sections = new RecordFolder(home, "sections", SectionSchema);
    this.#places = new RecordFolder(home, "places", PlaceSchema);
  }

  /** Oldest first. */
  list(): Section[] {
    return [PINNED, ...this.#sections.all().sort((a, b) => a.id.localeCompare(b.id))];
  }

  create(look: Omit<Section, "id">): Section {
    const section = { id: uuidV7(), ...look };
    this.#sections.set(section.id, section);
    return section;
  }

  update(sectionId: string, name: string, appearance: Section["appearance"] | undefined): Section {
    const old = this.#changeable(sectionId);
    const section = { ...old, name, appearance: appearance === undefined ? old.appearance : appearance };
    this.#sections.set(old.id, section);
    return section;
  }

  /** Its threads stay, in no section. */
  delete(sectionId: string): void {
    const section = this.#changeable(sectionId);
    for (const threadId of this.threadsIn(section.id)) this.takeOut(threadId);
    this.#sections.remove(section.id);
  }

  placeOf(threadId: string): { section: Section; enteredAt: number } | undefined {
    const place = this.#places.get(threadId);
    const section = place && this.#find(place.sectionId);
    return section && { section, enteredAt: place.enteredAt };
  }

  /** In their order. */
  threadsIn(sectionId: string): string[] {
    return this.#placesIn(sectionId).map(({ threadId }) => threadId);
  }

  /** With no `beforeThreadId`, to the section's end. */
  move(threadId: string, sectionId: string, beforeThreadId: string | undefined): void {
    const all = this.#placesIn(this.#existing(sectionId).id);
    const others = all.filter((place) => place.threadId !== threadId);
    const index = beforeThreadId
      ? others.findIndex((place) => place.threadId === beforeThreadId)
      : others.length;
    if (index === -1)
      throw new TiroError(
        `Thread ${beforeThreadId} is not among that section's other threads. Name one that is.`,
      );

    const enteredAt = all.find((place) => place.threadId === threadId)?.enteredAt ?? Date.now();
    const ordered = others.toSpliced(index, 0, { threadId, sectionId, enteredAt, rank: UNRANKED });
    for (const place of reranked(ordered)) this.#places.set(place.threadId, place);
  }

  takeOut(threadId: string): void {
    this.#places.remove(threadId);
  }

  #placesIn(sectionId: string): Place[] {
    const places = this.#places.all().filter((place) => place.sectionId === sectionId);
    return places.sort((a, b) => a.rank - b.rank);
  }

  #find(sectionId: string): Section | undefined {
    if (sectionId === PINNED.id) return PINNED;
    return isUuid(sectionId) ? this.#sections.get(sectionId) : undefined;
  }

  #existing(sectionId: string): Section {
    const section = this.#find(sectionId);
    if (!section) throw new TiroError(`section ${sectionId} does not exist. List the sections again.`);
    return section;
  }

  #changeable(sectionId: string): Section {
    if (sectionId === PINNED.id)
      throw new TiroError("The pinned section is built in, and stays as it is. Create another.");
    return this.#existing(sectionId);
  }
}
