// Reads a command line as Pacemaker's tools do: `--name=a`, `--name a`, `-n a`, `-na`, and bundles such as `-Gq`.
import { SystoleError } from "../client/errors.ts";

export interface Flag {
  /** Its spellings, such as `-n --name`. Those after `|` are older ones, which the help leaves out. */
  readonly spellings: string;
  /** What its value is called, if it takes one. In brackets if the value may be left out. */
  readonly value?: string;
  readonly help: string;
}

export const DESTINATION: Flag = {
  spellings: "--output-to",
  value: "FILE",
  help: "write there, and not to standard output",
};

/** By flag, in the order of their last mention. One that has no value has the empty text. */
export type Given<Name extends string> = ReadonlyMap<Name, string>;

export function readFlags<Name extends string>(
  flags: Readonly<Record<Name, Flag>>,
  words: readonly string[],
): Given<Name> {
  const given = new Map<Name, string>();
  for (const [name, value] of mentionsIn(flags, words)) {
    given.delete(name);
    given.set(name, value);
  }
  return given;
}

/** Every flag with its value, in order. A flag may be there more than once. */
export function mentionsIn<Name extends string>(
  flags: Readonly<Record<Name, Flag>>,
  words: readonly string[],
): [Name, string][] {
  const mentions: [Name, string][] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    // Agents pass their empty variables in quotes.
    if (word === "" || word === "--") continue;
    const [, spelling, tail] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? /^(-[^-])(.+)?$/s.exec(word) ?? [];
    if (spelling === undefined) throw usage("It takes only options, and was given a bare word. Is a quote missing?");
    const name = (Object.keys(flags) as Name[]).find((each) => flags[each].spellings.split(" ").includes(spelling));
    if (name === undefined) throw usage(`The option ${spelling} is not supported. Run it with --help for the list.`);
    const { value: valueName } = flags[name];
    const isOptional = valueName?.startsWith("[") === true;

    let value = tail;
    if (tail !== undefined && !spelling.startsWith("--") && (valueName === undefined || isOptional)) {
      rest.unshift(`-${tail}`);
      value = "";
    } else if (valueName === undefined) {
      if (tail !== undefined) throw usage(`The option ${spelling} takes no value.`);
      value = "";
    } else {
      value ??= isOptional && (rest[0] ?? "-").startsWith("-") ? "" : rest.shift();
      if (value === undefined) throw usage(`Missing argument for ${spelling}`);
    }
    mentions.push([name, value]);
  }
  return mentions;
}

/** Of flags that exclude each other, the last one counts. */
export function lastOf<Name extends string, Choice extends Name>(
  given: Given<Name>,
  choices: readonly Choice[],
): Choice | undefined {
  return [...given.keys()].findLast((name): name is Choice => choices.some((choice) => choice === name));
}

/** The value of `--option`. The error does not quote it, since it may be a password that has lost its name. */
export function readOption(word: string): [string, string] {
  const equals = word.indexOf("=");
  if (equals < 1) throw usage("--option takes NAME=VALUE.");
  return [word.slice(0, equals), word.slice(equals + 1)];
}

export function describeFlags(flags: Readonly<Record<string, Flag>>): string[] {
  return Object.values(flags).map(({ spellings, value = "", help }) => {
    const [current = ""] = spellings.split(" | ");
    return `  ${`${current.replaceAll(" ", ", ")} ${value}`.padEnd(32)} ${help}`;
  });
}

export function usage(message: string): SystoleError {
  return new SystoleError("usage", message);
}
