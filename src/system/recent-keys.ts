/** Tells a repetition from news, with a memory of so many keys. */
export class RecentKeys {
  readonly #limit: number;
  readonly #keys = new Set<string>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Remembers it, and says whether it is new. */
  meet(key: string): boolean {
    if (this.#keys.has(key)) return false;
    this.#keys.add(key);
    if (this.#keys.size > this.#limit) {
      const [oldest = ""] = this.#keys;
      this.#keys.delete(oldest);
    }
    return true;
  }
}
