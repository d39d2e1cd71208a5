// Finds the command that some words mean. As in crmsh, the start of a name will do while it fits only one.
import type { Command } from "commander";
import { quote } from "../../cib/problem.ts";
import { SystoleError } from "../../client/errors.ts";
import { COMMAND_NAMES, register } from "../program.ts";

/** crmsh lacks these, so they take no abbreviation away from its own commands. */
const NOT_IN_CRMSH = new Set(
  `apply backup claim compat completion cordon daemon describe drain explain label pod restore rollback scale simulate
  statefulset storage_class uncordon versions volume window`.split(/\s+/),
);

export interface Meaning {
  /** The full names, from the top. */
  readonly path: readonly string[];
  readonly command: Command;
  /** How many of the words named it. */
  readonly used: number;
}

/** Goes down from `level` for as long as the words name commands. One of the top level is found from anywhere. */
export async function findCommand(
  program: Command,
  level: readonly string[],
  words: readonly string[],
): Promise<Meaning> {
  const here = await descend(program, [...level, ...words]);
  const used = here.path.length - level.length;
  if (used > 0 || !COMMAND_NAMES.includes(words[0] ?? "")) return { ...here, used };
  const elsewhere = await descend(program, words);
  return { ...elsewhere, used: elsewhere.path.length };
}

async function descend(program: Command, words: readonly string[]): Promise<Omit<Meaning, "used">> {
  const top = expand(words[0] ?? "", new Map(COMMAND_NAMES.map((name) => [name, name])));
  await register(program, top);
  const path: string[] = [];
  let command = program;
  for (const word of top === undefined ? [] : [top, ...words.slice(1)]) {
    const spellings = command.commands.flatMap((inner) =>
      [inner.name(), ...inner.aliases()].map((spelling) => [spelling, inner.name()] as const),
    );
    const name = expand(word, new Map(spellings));
    const inner = command.commands.find((each) => each.name() === name);
    if (inner === undefined) break;
    path.push(inner.name());
    command = inner;
  }
  return { path, command };
}

/** `names` gives each spelling's command. */
function expand(word: string, names: ReadonlyMap<string, string>): string | undefined {
  const plain = (text: string): string => text.replaceAll("-", "_");
  const fitting = [...names].filter(([spelling]) => word !== "" && plain(spelling).startsWith(plain(word)));
  const exact = fitting.find(([spelling]) => spelling.length === word.length);
  if (exact) return exact[1];
  const all = [...new Set(fitting.map(([, name]) => name))];
  const familiar = all.filter((name) => !NOT_IN_CRMSH.has(name));
  const [first, ...others] = familiar.length > 0 ? familiar : all;
  if (others.length > 0) throw new SystoleError("usage", `${quote(word)} could be ${all.join(" or ")}.`);
  return first;
}

export function isLevel(command: Command): boolean {
  return command.commands.length > 0;
}
