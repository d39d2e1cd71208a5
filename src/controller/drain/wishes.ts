// Begins, cancels and plans a drain.
import type { Configuration } from "../../cib/configuration.ts";
import { setNodeAttribute } from "../../cib/edits.ts";
import { NODE_ATTRIBUTES, readOptions } from "../../cib/options.ts";
import { nodeSettings } from "../../cib/settings.ts";
import type { Drain } from "../../cluster/drains.ts";
import { type Ledger, memberOf } from "../../cluster/ledger.ts";
import { withConfiguration } from "../editions.ts";
import { noSuchNode, refusal, type Reply } from "../replies.ts";
import type { Situation } from "../situation.ts";
import { asDeparture, passagesOf } from "./departures.ts";
import { forecastOf } from "./forecast.ts";
import { shortlist } from "./gate.ts";
import { culpritOf, isUndecided, primitiveOf, residentsOf, sceneOf } from "./scene.ts";

function drainUnderWay({ drains }: Ledger, node: string): Drain | undefined {
  return drains?.find((drain) => drain.node === node && !drain.outcome);
}

/** Cordons the node too, which makes a new version unless it was. A refusal changes nothing. */
export function withDrain(
  draft: Ledger,
  { id, who, node, options }: Pick<Drain, "id" | "who" | "node" | "options">,
  situation: Situation,
): Ledger | Reply {
  const refused = refusalOf(draft, node);
  if (refused) return refused;
  if (drainUnderWay(draft, node)) return draft;
  const { wall } = situation.time;
  const scene = sceneOf(situation, cordoned(draft.edition.configuration, node));
  // An obstacle that may not be real yet is left for the drain to find, which it does before it evicts anything.
  const obstacles = isUndecided(scene, node) ? [] : forecastOf(scene, { node, options, evictions: [] }).obstacles;
  if (obstacles.length > 0) return refusal(obstacles.join("\n"));

  const residents = residentsOf(scene.plan, node).filter((each) => !culpritOf(scene.plan, each));
  const resources = [...new Set(residents.map(primitiveOf))];
  const others = draft.drains?.filter((drain) => drain.node !== node && memberOf(draft, drain.node)) ?? [];
  const drains = [...others, { id, node, who, at: wall, options, resources, evictions: [] }];
  return { ...withConfiguration(draft, scene.stored, who, wall), drains };
}

/** Changes nothing unless a drain of the node is under way. The node stays cordoned. */
export function withDrainCancelled(draft: Ledger, node: string, who: string): Ledger {
  const drain = drainUnderWay(draft, node);
  if (!drain) return draft;
  const reason = `${who} cancelled the drain. ${node} stays cordoned until "systole node uncordon ${node}".`;
  return withDrainAs(draft, { ...drain, outcome: { type: "cancelled", reasons: [reason] } });
}

export function withDrainAs(draft: Ledger, drain: Drain): Ledger {
  return { ...draft, drains: draft.drains?.map((each) => (each.node === drain.node ? drain : each)) };
}

export function planDrain({ node, options }: Pick<Drain, "node" | "options">, situation: Situation): Reply {
  const { ledger } = situation;
  const refused = refusalOf(ledger, node);
  if (refused) return refused;
  const scene = sceneOf(situation, cordoned(ledger.edition.configuration, node));
  const drain = { resources: [], evictions: [], ...drainUnderWay(ledger, node), node, options };
  const forecast = forecastOf(scene, drain);
  const departures = passagesOf(scene, drain, forecast).map(asDeparture);
  const { holdups } = shortlist(scene, { ...drain, parties: forecast.parties, departures });
  return {
    type: "planned",
    departures: departures.map((each) => ({ ...each, why: each.why ?? holdups.get(each.resource) })),
    obstacles: forecast.obstacles,
  };
}

export function isCordoned(configuration: Configuration, node: string): boolean {
  return readOptions(NODE_ATTRIBUTES, nodeSettings(configuration, node).attributes).cordoned;
}

function cordoned(configuration: Configuration, node: string): Configuration {
  return isCordoned(configuration, node) ? configuration : setNodeAttribute(configuration, node, "cordoned", "true");
}

function refusalOf(ledger: Ledger, node: string): Reply | undefined {
  const member = memberOf(ledger, node);
  if (!member) return noSuchNode(node, ledger);
  return member.witness && refusal(`${node} is a witness. It runs nothing, so it never needs to be drained.`);
}
