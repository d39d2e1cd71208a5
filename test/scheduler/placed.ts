// What a plan decides about places and roles, whatever the actions that lead there.
import { DUMMY, type World } from "./world.ts";

function instancesOf(world: World, id: string) {
  const { instances, members } = world.plan();
  return members.get(id)!.map((member) => instances.get(member)!);
}

/** The nodes that the instances of a resource are given, sorted. */
export function placed(world: World, id: string): string[] {
  return instancesOf(world, id)
    .flatMap(({ node }) => node?.name ?? [])
    .sort();
}

export function promoted(world: World, id: string): string[] {
  return instancesOf(world, id)
    .flatMap(({ node, promoted }) => (promoted ? node!.name : []))
    .sort();
}

/** The kinds of all that counts against a node, for the last instance of a resource. */
export function objections(world: World, id: string, node: string): string[] {
  return instancesOf(world, id)
    .at(-1)!
    .scores.contributions.filter((term) => term.node.name === node && term.score < 0)
    .map(({ source }) => source.kind);
}

/** Why each replica that has a node is not promoted there. */
export function bars(world: World, id: string): Record<string, string> {
  const barred = instancesOf(world, id).filter(({ node, candidacy }) => node && candidacy!.bar);
  return Object.fromEntries(barred.map(({ node, candidacy }) => [node!.name, candidacy!.bar!.kind]));
}

/** Gives n1, n2 and so on their promotion scores. */
export function scored(world: World, id: string, ...scores: (number | undefined)[]): World {
  scores.forEach((score, index) => {
    const node = world.node(`n${index + 1}`);
    if (score !== undefined) node.attributes = { ...node.attributes, [`master-${id}`]: String(score) };
  });
  return world;
}

export function primitive(id: string, rest: string): string {
  return `primitive ${id} ${DUMMY} ${rest}`;
}
