// What the users of a connection to the store need of it, however it is made.

/** The store cannot be reached, or refused. The message never holds the password. */
export class StoreError extends Error {}

export type Words = readonly [command: string, ...args: (string | number)[]];

export interface Caller {
  /** It is tried once, within a time limit, and throws `StoreError`. */
  call(...words: Words): Promise<unknown>;
}

export function runScript(
  caller: Caller,
  script: string,
  keys: readonly string[],
  args: readonly (string | number)[],
): Promise<unknown> {
  return caller.call("EVAL", script, keys.length, ...keys, ...args);
}

/** A server that lacks a command, AUTH included, repeats its arguments. */
export function failureOf(complaint: string, trouble: string): StoreError {
  return new StoreError(`${complaint}: ${trouble.replace(/, with args beginning with.*/s, "")}`);
}
