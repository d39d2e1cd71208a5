// A forecast in words.
import { abridge } from "../cib/abridge.ts";
import { SPELLINGS } from "../client/kinds.ts";
import type { Lingering } from "../client/simulation/lingering.ts";
import type { Copy, Destination, Forecast, Loss } from "../client/simulation/forecast.ts";
import { ROUTINE, type Step, subjectOf } from "../client/simulation/steps.ts";
import { type Colour, type Line, paint, type Span } from "./output.ts";
import { table } from "./table.ts";

const NAMES_LISTED = 6;

export const COLOURS = new Map<Step["action"], Colour>([
  ["fence", "red"],
  ["stop", "yellow"],
  ["demote", "yellow"],
  ["shutdown", "yellow"],
  ["start", "green"],
  ["promote", "green"],
  ["migrate_to", "cyan"],
  ["migrate_from", "cyan"],
  ["reload", "cyan"],
]);

export function forecastLines(forecast: Forecast, verbose = false): Line[] {
  const { actions, later, settles, quorum, unfenceable, bindings, lingering, resources } = forecast;
  const lines: Line[] = quorum ? [] : [[paint("red", "In the end, the cluster has no quorum.")], ""];
  if (bindings) lines.push([paint("bold", "Bindings")], ...table(bindings.map(bindingRow), "  "), "");
  let told = 0;
  for (const steps of [actions, ...later].filter((round) => round.length > 0)) {
    const shown = steps.filter(({ action }) => action !== "point" && (verbose || !ROUTINE.has(action)));
    const rows = [...(verbose ? [] : probeRows(steps)), ...shown.map(stepRow)];
    if (rows.length === 0) continue;
    const first = told + 1;
    const width = String(told + rows.length).length;
    lines.push([paint("bold", told === 0 ? "Steps" : "Once that is done")]);
    for (const line of table(
      rows.map((row, index) => [`${first + index}.`.padStart(width + 1), ...row]),
      "  ",
    ))
      lines.push(line);
    lines.push("");
    told += rows.length;
  }
  if (told === 0 && !bindings) lines.push("No resource would start, stop or move.", "");
  if (unfenceable)
    lines.push(
      [paint("red", `Nothing can fence ${nameSome(unfenceable)}, so no step that waits for that happens.`)],
      "",
    );
  if (lingering)
    lines.push([paint("bold", "Deleted, but not removed")], ...table(lingering.map(lingeringRow), "  "), "");
  if (!settles) lines.push([paint("red", "It does not come to rest: more steps would follow.")], "");
  if (resources.length === 0) return [...lines, "No resources are configured."];
  return [...lines, [paint("bold", "In the end")], ...table(resources.map(destinationRow), "  ")];
}

function bindingRow(binding: NonNullable<Forecast["bindings"]>[number]): Span[] {
  if ("volume" in binding) return [binding.claim, binding.volume];
  const { class: name, node } = binding.provision;
  return [binding.claim, `a new volume of class ${name}${node === undefined ? "" : `, for ${node}`}`];
}

function lingeringRow({ section, key, usedBy }: Lingering): Span[] {
  return [`${SPELLINGS[section].noun} ${key}`, usedBy.length > 0 ? `in use by ${nameSome(usedBy)}` : ""];
}

function stepRow(step: Step): Span[] {
  const { action, reason = "", inFlight } = step;
  const colour = COLOURS.get(action);
  return [
    colour ? paint(colour, action) : action,
    subjectOf(step),
    paint("dim", inFlight ? "it is under way" : reason),
  ];
}

function probeRows(steps: readonly Step[]): Span[][] {
  const probes = steps.filter(({ action }) => action === "probe");
  const some = (noun: string, names: readonly (string | undefined)[]): string => {
    const distinct = [...new Set(names)];
    return distinct.length > 2 ? `${distinct.length} ${noun}` : distinct.join(", ");
  };
  if (probes.length === 0) return [];
  const resources = some(
    "resources",
    probes.map(({ resource }) => resource),
  );
  const nodes = some(
    "nodes",
    probes.map(({ node }) => node),
  );
  return [["probe", `${resources} on ${nodes}`, paint("dim", "the rest assumes that this finds nothing running")]];
}

function destinationRow({ id, before, instances, reason }: Destination): Span[] {
  const [was, is] = [placesOf(before), placesOf(instances)];
  const notes = [...(isSamePlace(before, instances) ? [] : [`was ${was}`]), ...(reason === undefined ? [] : [reason])];
  return [id, instances.length === 0 ? paint("red", is) : is, paint("dim", notes.join("; "))];
}

function isSamePlace(one: readonly Copy[], other: readonly Copy[]): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

function placesOf(copies: readonly Copy[]): string {
  if (copies.length === 0) return "stopped";
  const promoted = copies.filter(({ role }) => role === "Promoted").map(({ node }) => `${node} (promoted)`);
  const others = copies.filter(({ role }) => role !== "Promoted").map(({ node }) => node);
  return `on ${nameSome([...promoted, ...others])}`;
}

export function nameSome(names: readonly string[], limit = NAMES_LISTED): string {
  return abridge(names, limit, limit - 1);
}

export function lossLines(losses: readonly Loss[]): Line[] {
  if (losses.length === 0) return ["No node is online."];
  return losses.flatMap(({ node, quorum, unfenceable, down, moved }) => {
    const verdict =
      down.length === 0
        ? paint("green", "nothing stays down")
        : paint("red", `${down.length} ${down.length === 1 ? "resource stays" : "resources stay"} down`);
    const notes = [
      quorum ? "" : "; there is no quorum",
      unfenceable ? "; nothing can fence it" : "",
      moved.length > 0 ? `; moved: ${nameSome(moved)}` : "",
    ].join("");
    const rows = down.map(({ id, role, reason = "" }) => [role === "Promoted" ? `${id} (not promoted)` : id, reason]);
    return [["Without ", paint("bold", node), ", ", verdict, notes], ...table(rows, "  ")];
  });
}
