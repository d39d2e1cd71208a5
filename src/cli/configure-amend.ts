// `configure modgroup`, `rename`, `set` and `erase`.
import { primitivesOf } from "../cib/resources.ts";
import { proposeDeparture, proposeErasure, proposeMember, proposeRename, proposeValue } from "../client/amendments.ts";
import { chooseWord, expectWords } from "./command.ts";
import { change } from "./configure-change.ts";
import { requireStopped, requireVanishingStopped } from "./configure-delete.ts";
import { workingConfiguration } from "./configure-working.ts";
import type { Context } from "./context.ts";

export async function modgroup(context: Context, [group = "", word = "", ...rest]: readonly string[]): Promise<void> {
  const verb = chooseWord(word, ["add", "remove"]);
  expectWords(verb, rest, verb === "add" && rest.length > 1 ? ["ID", "before|after", "ID"] : ["ID"]);
  const [member = "", side, neighbour = ""] = rest;
  const place = side === undefined ? undefined : { side: chooseWord(side, ["before", "after"]), neighbour };
  await change(context, verb === "add" ? proposeMember(group, member, place) : proposeDeparture(group, member));
}

export async function rename(context: Context, [from = "", to = ""]: readonly string[]): Promise<void> {
  // Under its new name it could start before it has stopped under the old one.
  const isPrimitive = primitivesOf(await workingConfiguration(context)).some(({ primitive }) => primitive.id === from);
  if (isPrimitive) await requireStopped(context, [from], "renamed");
  await change(context, proposeRename(from, to));
}

export async function set(context: Context, [path = "", value = ""]: readonly string[]): Promise<void> {
  await change(context, proposeValue(path, value));
}

export async function erase(context: Context, [word]: readonly string[]): Promise<void> {
  const proposal = proposeErasure(word === undefined ? "objects" : chooseWord(word, ["nodes"]));
  await requireVanishingStopped(context, proposal);
  await change(context, proposal);
}
