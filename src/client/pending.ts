// Changes that are gathered one by one and stored as one. They are redone on whatever the configuration is by then.
import type { Configuration } from "../cib/configuration.ts";
import type { Sentence } from "../formats/crm/lexer.ts";
import { readCrmSentences } from "../formats/crm/read.ts";
import { inSequence, type Proposal, proposeAddition } from "./proposals.ts";

export class Pending {
  #steps: Proposal[] = [];
  /** How many of the first steps are meant to be stored. `discard` leaves those. */
  #sealed = 0;
  /** The statements since the last step. They are read together, so that one may name a later one. */
  #sentences: Sentence[] = [];
  /** What the first `steps` made of `base`. */
  #reached: { readonly base: Configuration; readonly steps: number; readonly result: Configuration } | undefined;

  get isEmpty(): boolean {
    return this.#steps.length === 0 && this.#sentences.length === 0;
  }

  get hasSealed(): boolean {
    return this.#sealed > 0;
  }

  /** All that is gathered. */
  get whole(): Proposal {
    return inSequence([...this.#steps, ...this.#additions()]);
  }

  get sealed(): Proposal {
    return inSequence(this.#steps.slice(0, this.#sealed));
  }

  addStatement(sentence: Sentence): void {
    this.#sentences.push(sentence);
  }

  add(step: Proposal): void {
    this.#closeStatements();
    this.#steps.push(step);
  }

  /** The configuration as it would be. `read` gives the stored one, and is not called for each step of a script. */
  async view(read: () => Promise<Configuration>): Promise<Configuration> {
    if (this.isEmpty) return read();
    const base = this.#reached?.base ?? (await read());
    const { steps, result } = this.#reached ?? { steps: 0, result: base };
    const { configuration } = inSequence(this.#steps.slice(steps)).apply(result);
    this.#reached = { base, steps: this.#steps.length, result: configuration };
    return inSequence(this.#additions()).apply(configuration).configuration;
  }

  /** What `view` would give after `discard`. */
  async viewOfSealed(read: () => Promise<Configuration>): Promise<Configuration> {
    return this.sealed.apply(this.#reached?.base ?? (await read())).configuration;
  }

  seal(): void {
    this.#closeStatements();
    this.#sealed = this.#steps.length;
  }

  discard(): void {
    this.#steps.length = this.#sealed;
    this.#sentences = [];
    this.#reached = undefined;
  }

  /** For when they are stored. */
  forgetSealed(): void {
    this.#steps.splice(0, this.#sealed);
    this.#sealed = 0;
    this.#reached = undefined;
  }

  #additions(): Proposal[] {
    return this.#sentences.length > 0 ? [proposeAddition(readCrmSentences(this.#sentences))] : [];
  }

  #closeStatements(): void {
    this.#steps.push(...this.#additions());
    this.#sentences = [];
  }
}
