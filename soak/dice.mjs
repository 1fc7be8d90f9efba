import { createHash } from "node:crypto";

/** Random choices that depend only on the keys, such as a seed and the number of a run. */
export class Dice {
  #key;
  #rolls = 0;

  constructor(...keys) {
    this.#key = keys.join(" ");
  }

  /** A whole number from 0 to `limit` - 1; 0 if there is none. */
  below(limit) {
    const roll = createHash("sha256")
      .update(`${this.#key} ${this.#rolls++}`)
      .digest()
      .readUInt32BE();
    return Math.floor((roll / 2 ** 32) * limit);
  }

  chance(probability) {
    return this.below(1000) < probability * 1000;
  }

  pick(list) {
    return list[this.below(list.length)];
  }
}
