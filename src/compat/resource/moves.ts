// crm_resource --move, --ban and --clear.
import type { Configuration } from "../../cib/configuration.ts";
import { lower } from "../../cib/inventory/lower.ts";
import { banNode, clearMoves, preferNode, removeExpiredMoves, type MovedRole } from "../../cib/moves.ts";
import { cloneOf } from "../../cib/resources.ts";
import { resourceSettings } from "../../cib/settings.ts";
import { formatDate } from "../../cib/values.ts";
import { SystoleError } from "../../client/errors.ts";
import type { Scene } from "../../client/simulation/scene.ts";
import { usage } from "../flags.ts";
import type { Session } from "../tool.ts";
import { durationOf, look, presenceOf, requiredId, resourceNamed } from "./call.ts";
import type { Answer, Flags, Presence } from "./call.ts";

interface Subject {
  readonly id: string;
  readonly role: MovedRole;
  readonly promotable: boolean;
  readonly presence: readonly Presence[];
  /** Wall clock, in milliseconds. */
  readonly until: number | undefined;
  readonly notes: readonly string[];
}

function subjectOf(given: Flags, scene: Scene): Subject {
  const { configuration, now } = scene;
  const { id } = resourceNamed(configuration, requiredId(given));
  const clone = cloneOf(configuration, id);
  const promotable = clone !== undefined && resourceSettings(configuration, clone, []).promotable;
  const lifetime = given.get("lifetime");
  const until = lifetime === undefined ? undefined : now + durationOf("--lifetime", lifetime);
  const notes = [
    ...(given.has("promoted") && !promotable ? [`Ignoring --promoted option: ${id} is not promotable`] : []),
    ...(until === undefined ? [] : [`Migration will take effect until: ${formatDate(until)}`]),
  ];
  const role = given.has("promoted") && promotable ? "Promoted" : "Started";
  return { id, role, promotable, presence: presenceOf(scene, id), until, notes };
}

/** Where it runs; for a promotable clone, where it is promoted. */
function seatsOf({ presence, promotable }: Subject): string[] {
  return presence.filter(({ promoted }) => promoted || !promotable).map(({ node }) => node);
}

export async function move(given: Flags, session: Session): Promise<Answer> {
  if (!given.has("node")) return ban(given, session);
  const { node = "", ...scene } = await look(given, session);
  const subject = subjectOf(given, scene);
  const { id, role, until } = subject;
  const seats = seatsOf(subject);
  const seat = seats.length === 1 ? seats[0] : undefined;
  if (seat === node && !given.has("force"))
    throw new SystoleError("exists", "Error performing operation: Requested item already exists");
  const left = given.has("force") && seat !== node ? seat : undefined;
  const cib = await session.cib();
  await cib.edit((before) => {
    const { configuration } = preferNode(before, id, node, until, role);
    return left === undefined ? configuration : banNode(configuration, id, left, until, role).configuration;
  });
  return { notes: [...subject.notes, ...(left === undefined ? [] : banWarning(subject, left))] };
}

export async function ban(given: Flags, session: Session): Promise<Answer> {
  const scene = await look(given, session);
  const subject = subjectOf(given, scene);
  const node = scene.node ?? currentNode(subject);
  const cib = await session.cib();
  await cib.edit((before) => banNode(before, subject.id, node, subject.until, subject.role).configuration);
  return { notes: [...subject.notes, ...banWarning(subject, node)] };
}

function currentNode(subject: Subject): string {
  const { id, presence, promotable } = subject;
  const seats = presence.length === 1 ? presence.map(({ node }) => node) : seatsOf(subject);
  if (seats[0] !== undefined && seats.length === 1) return seats[0];
  const where = `active in ${presence.length} locations${promotable ? ` (promoted in ${seats.length})` : ""}`;
  const remedies = [
    `To prevent '${id}' from running on a specific location, specify a node.`,
    `To prevent '${id}' from being promoted at a specific location, specify a node and the --promoted option.`,
  ];
  throw usage([`Resource '${id}' not moved: ${where}.`, ...remedies.slice(0, promotable ? 2 : 1)].join("\n"));
}

function banWarning({ id, role }: Subject, node: string): string[] {
  const banned = role === "Promoted" ? "being promoted" : "running";
  return [
    `WARNING: Creating rsc_location constraint 'cli-ban-${id}-on-${node}' with a score of -INFINITY for resource ${id} on ${node}.`,
    `\tThis will prevent ${id} from ${banned} on ${node} until the constraint is removed using the clear option or by editing the CIB with an appropriate tool`,
    `\tThis will be the case even if ${node} is the last node in the cluster`,
  ];
}

export async function clear(given: Flags, session: Session): Promise<Answer> {
  const typed = given.has("expired") ? given.get("resource") : requiredId(given);
  const { node, now, configuration } = await look(given, session);
  const id = typed === undefined ? undefined : resourceNamed(configuration, typed).id;
  const cleared = (before: Configuration): Configuration => {
    if (given.has("expired")) return removeExpiredMoves(before, now, id, node);
    const left = namesFor(before, id ?? "").reduce((draft, each) => clearMoves(draft, each, node), before);
    const constraints = left.constraints.filter((each) => !given.has("force") || each.id !== `cli-prefer-${id ?? ""}`);
    return { ...left, constraints };
  };
  let removed: string[] = [];
  const cib = await session.cib();
  await cib.edit((before) => {
    const after = cleared(before);
    const kept = new Set(after.constraints);
    removed = before.constraints.filter((each) => !kept.has(each)).map((each) => each.id);
    return after;
  });
  return { notes: removed.toSorted().map((each) => `Removing constraint: ${each}`) };
}

/** `systole resource move` files the move of what is inside a clone under the clone. */
function namesFor(configuration: Configuration, id: string): string[] {
  return [...new Set([id, cloneOf(lower(configuration), id)?.id ?? id])];
}
