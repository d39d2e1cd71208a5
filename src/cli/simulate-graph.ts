// A forecast in Graphviz's dot language. An arrow leads from a step to one that waits for it.
import type { Forecast } from "../client/simulation/forecast.ts";
import { type Step, subjectOf } from "../client/simulation/steps.ts";
import { COLOURS } from "./simulate-view.ts";

const FILLS = new Map(Object.entries({ red: "#f4b6b6", yellow: "#fbe7a8", green: "#bfe5bf", cyan: "#bfe0ef" }));

export function graphOf({ actions, later }: Forecast): string {
  const lines = [actions, ...later].flatMap((steps, round) => {
    const body = steps.flatMap((step) => linesOf(step, round));
    if (later.length === 0) return body;
    const label = quoted(`plan ${round + 1}`);
    return [`subgraph cluster_${round} {`, `  label=${label};`, ...body.map((line) => `  ${line}`), "}"];
  });
  const style = 'node [shape=box, style="rounded,filled", fillcolor=white, fontname="sans-serif"];';
  return ["digraph plan {", ...[style, ...lines].map((line) => `  ${line}`), "}\n"].join("\n");
}

function linesOf(step: Step, round: number): string[] {
  const name = (id: number): string => `s${round}_${id}`;
  return [`${name(step.id)} [${looksOf(step)}];`, ...step.after.map((id) => `${name(id)} -> ${name(step.id)};`)];
}

function looksOf(step: Step): string {
  if (step.action === "point") return "shape=point, fillcolor=black";
  const fill = FILLS.get(COLOURS.get(step.action) ?? "");
  return [
    `label=${quoted(`${step.action} ${subjectOf(step)}`)}`,
    ...(step.reason === undefined ? [] : [`tooltip=${quoted(step.reason)}`]),
    ...(fill === undefined ? [] : [`fillcolor=${quoted(fill)}`]),
  ].join(", ");
}

/** Within quotes, Graphviz still reads backslashes and entities. */
function quoted(text: string): string {
  const escaped = text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
  return `"${escaped.replace(/\p{Cc}/gu, " ")}"`;
}
