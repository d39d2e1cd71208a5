// Where the boxes and the arrows of a dependency graph go.
import { Graph as Diagram, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import { readVolumePartId } from "../../cib/inventory/names.ts";
import type { Graph, Link } from "../../web/schemas.ts";

export const BOX = { width: 152, height: 46 };
const MAX_NAME_LENGTH = 18;
const CHARACTER_WIDTH = 6.2;

export interface Box extends Point {
  readonly id: string;
  readonly name: string;
}

export interface Arrow extends Point {
  readonly from: string;
  readonly to: string;
  readonly label: string;
  readonly path: string;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  /** Each at its centre. */
  readonly boxes: readonly Box[];
  /** Each at the centre of its label. */
  readonly arrows: readonly Arrow[];
}

/** What comes first is at the top. All links from one resource to another share an arrow. */
export function draw({ resources, links }: Graph): Drawing {
  const diagram = new Diagram<GraphLabel, NodeLabel, EdgeLabel>();
  diagram.setGraph({ rankdir: "TB", nodesep: 24, ranksep: 32, marginx: 12, marginy: 12 });
  for (const { id } of resources) diagram.setNode(id, { ...BOX });
  const pairs = pairsOf(links.filter(({ from, to }) => from !== to && diagram.hasNode(from) && diagram.hasNode(to)));
  for (const { from, to, label } of pairs) {
    diagram.setEdge(from, to, { width: label.length * CHARACTER_WIDTH, height: 14, labelpos: "c" });
  }
  layout(diagram);

  const { width = 0, height = 0 } = diagram.graph();
  const boxes = resources.map(({ id }) => {
    const { x = 0, y = 0 } = diagram.node(id);
    return { id, name: nameOf(id), x, y };
  });
  const arrows = pairs.map((pair) => {
    const { x = 0, y = 0, points = [] } = diagram.edge(pair.from, pair.to);
    return { ...pair, x, y, path: pathThrough(points) };
  });
  return { width, height, boxes, arrows };
}

function pairsOf(links: readonly Link[]): Pick<Arrow, "from" | "to" | "label">[] {
  const pairs = new Map<string, { from: string; to: string; words: Set<string> }>();
  for (const link of links) {
    const { from, to } = link;
    const pair = pairs.get(`${from} ${to}`) ?? { from, to, words: new Set() };
    pair.words.add(link.kind === "colocation" ? ((link.score ?? 0) < 0 ? "apart" : "together") : link.kind);
    pairs.set(`${from} ${to}`, pair);
  }
  return [...pairs.values()].map(({ from, to, words }) => ({ from, to, label: [...words].join(", ") }));
}

/** Names that are alike mostly differ at their ends, so the middle is cut. */
function nameOf(id: string): string {
  const part = readVolumePartId(id);
  const name = part ? `${part.volume} ${part.part}` : id;
  const half = MAX_NAME_LENGTH / 2;
  return name.length <= MAX_NAME_LENGTH ? name : `${name.slice(0, half)}…${name.slice(1 - half)}`;
}

/** A line with its corners rounded. */
function pathThrough(points: readonly Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const [previous, next] = [points[index - 1], points[index + 1]];
    if (!previous || !next) return `${previous ? "L" : "M"}${x},${y}`;
    const towards = (other: Point): string => `${x + (other.x - x) / 3},${y + (other.y - y) / 3}`;
    return `L${towards(previous)}Q${x},${y} ${towards(next)}`;
  });
  return parts.join("");
}
