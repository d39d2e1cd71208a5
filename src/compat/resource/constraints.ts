// crm_resource --constraints and --stack.
import { parentsOf } from "../../cib/resources.ts";
import { formatScore } from "../../cib/values.ts";
import { preferencesOf, tiesOf, type Tie } from "../../client/relations.ts";
import { planOf } from "../../client/simulation/scene.ts";
import { markup, type Markup } from "../../formats/xml/markup.ts";
import type { Session } from "../tool.ts";
import { look, requiredId, resourceNamed, type Answer, type Flags } from "./call.ts";

/** Which end of a colocation the listing goes on to. */
type Side = "dependent" | "primary";

/** A line, or a resource whose colocations are yet to be listed. */
type Entry = { readonly depth: number } & (
  { readonly text: string; readonly xml?: Markup } | { readonly id: string; readonly side: Side }
);

export async function listConstraints(given: Flags, session: Session): Promise<Answer> {
  const scene = await look(given, session);
  const named = resourceNamed(scene.configuration, requiredId(given));
  const { id } = given.has("force") ? named : (parentsOf(scene.configuration, named.id).at(-1) ?? named);
  const plan = planOf(scene);
  const ties = tiesOf(plan.cluster.configuration);
  const isRecursive = given.has("stack") || given.has("recursive");
  const locations = (rsc: string, depth: number): Entry[] =>
    titled(
      "Locations:",
      depth,
      preferencesOf(plan, rsc).map(({ id, node, score }) => ({
        depth: depth + 1,
        text: `Node ${node} (score=${formatScore(score)}, id=${id}, rsc=${rsc})`,
        xml: markup("rsc_location", { node, rsc, id, score: formatScore(score) }),
      })),
    );
  const colocations = (rsc: string, side: Side, depth: number): Entry[] =>
    titled(
      side === "dependent" ? `Resources colocated with ${rsc}:` : `Resources ${rsc} is colocated with:`,
      depth,
      ties
        .filter((tie) => tie[side === "dependent" ? "primary" : "dependent"] === rsc)
        .flatMap((tie): Entry[] => [
          tieEntry(tie, side, depth + 1),
          ...locations(tie[side], depth + 2),
          ...(isRecursive ? [{ id: tie[side], side, depth: depth + 2 }] : []),
        ]),
    );

  const pending: Entry[] = [
    ...locations(id, 0),
    { id, side: "dependent", depth: 0 },
    { id, side: "primary", depth: 0 },
  ];
  const [lines, xml, listed] = [new Array<string>(), new Array<Markup>(), new Set<string>()];
  for (let entry = pending.shift(); entry; entry = pending.shift()) {
    if ("text" in entry) {
      lines.push(entry.depth === 0 ? entry.text : `${"  ".repeat(entry.depth)}* ${entry.text}`);
      if (entry.xml) xml.push(entry.xml);
    } else if (!listed.has(`${entry.side} ${entry.id}`)) {
      listed.add(`${entry.side} ${entry.id}`);
      pending.unshift(...colocations(entry.id, entry.side, entry.depth));
    }
  }
  return { lines, xml: [markup("constraints", {}, xml)] };
}

function titled(text: string, depth: number, entries: Entry[]): Entry[] {
  return entries.length > 0 ? [{ text, depth }, ...entries] : [];
}

function tieEntry(tie: Tie, side: Side, depth: number): Entry {
  const { id, dependent, primary, dependentRole, primaryRole } = tie;
  const score = formatScore(tie.score);
  const role = primaryRole ? `${side === "dependent" ? "needs" : "with"} role=${primaryRole}, ` : "";
  const roles = { "rsc-role": dependentRole, "with-rsc-role": primaryRole };
  return {
    depth,
    text: `${tie[side]} (score=${score}, ${role}id=${id})`,
    xml: markup("rsc_colocation", { id, rsc: dependent, "with-rsc": primary, score, ...roles }),
  };
}
