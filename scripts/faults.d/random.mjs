import { createHash } from 'node:crypto';

/** The same choices for the same seed. */
export class Random {
  #draws = 0;

  /** @param {string} seed */
  constructor(seed) {
    this.seed = seed;
  }

  /** @returns {number} from 0 up to 1 */
  fraction() {
    return createHash('sha256').update(`${this.seed}/${this.#draws++}`).digest().readUInt32LE() / 2 ** 32;
  }

  /** @param {number} limit */
  below(limit) {
    return Math.floor(this.fraction() * limit);
  }

  /**
   * From 0 up to `limit`, with each order of magnitude as likely as the next.
   * @param {number} limit
   */
  magnitude(limit) {
    return Math.floor((limit + 1) ** this.fraction()) - 1;
  }

  /**
   * @template T
   * @param {readonly T[]} items
   */
  pick(items) {
    return items[this.below(items.length)];
  }
}
