import type { Command } from "commander";
import type { Configuration, Primitive } from "../cib/configuration.ts";
import { quote } from "../cib/problem.ts";
import { findResource, membersOf } from "../cib/resources.ts";
import { isMeant, withoutTracing, withTracing, type Traced } from "../cib/tracing.ts";
import { parseDurationMs } from "../cib/values.ts";
import { SystoleError } from "../client/errors.ts";
import { requireResource } from "../client/lookup.ts";
import { addCommand } from "./command.ts";
import { reportEdit } from "./outcome.ts";

const USUAL_DIRECTORY = "$HA_VARLIB/trace_ra";

export function addTraceCommands(resource: Command): void {
  addCommand(resource, {
    usage: "trace <id> [operation] [interval] [directory]",
    summary: "Have an OCF agent write down each command that it runs",
    details:
      'Without an operation: start, stop, promote, demote and all that are configured. "probe" is a monitor with ' +
      `interval 0. Each run leaves a file in the directory, by default ${USUAL_DIRECTORY}. Nothing restarts.`,
    examples: ["systole resource trace db start", "systole resource trace db monitor 10s /var/log/traces"],
    async run(context, [id = "", ...words]) {
      const directory = words.at(-1)?.startsWith("/") ? words.pop() : undefined;
      const traced = readTraced(words);
      const cib = await context.cib();
      const receipt = await cib.edit((before) =>
        primitivesNamed(before, id).reduce((draft, primitive) => {
          requireTraceable(primitive, traced);
          return withTracing(draft, primitive, traced, directory);
        }, before),
      );
      context.output.note(
        `The traces of ${id} are written to ${directory ?? USUAL_DIRECTORY}, on the node that runs it.`,
      );
      await reportEdit(context, receipt);
    },
  });
  addCommand(resource, {
    usage: "untrace <id> [operation] [interval]",
    summary: "End the tracing of an agent",
    examples: ["systole resource untrace db"],
    async run(context, [id = "", ...words]) {
      const traced = readTraced(words);
      const cib = await context.cib();
      const receipt = await cib.edit((before) =>
        primitivesNamed(before, id).reduce((draft, primitive) => withoutTracing(draft, primitive.id, traced), before),
      );
      await reportEdit(context, receipt);
    },
  });
}

function readTraced([name, interval, excess]: readonly string[]): Traced {
  if (excess !== undefined) throw new SystoleError("usage", `The directory must be absolute, unlike ${quote(excess)}.`);
  if (interval !== undefined && parseDurationMs(interval) === undefined)
    throw new SystoleError("usage", `The interval takes a duration such as 10s, not ${quote(interval)}.`);
  return name === "probe" ? { name: "monitor", interval: "0" } : { name, interval };
}

function primitivesNamed(configuration: Configuration, id: string): Primitive[] {
  const resource = requireResource(configuration, id);
  if (findResource(configuration, id)) return membersOf(resource);
  throw new SystoleError("usage", `${id} is a pod, and has no operations to trace.`);
}

const ONE_OFF_ACTIONS = ["start", "stop", "promote", "demote", "migrate_to", "migrate_from", "reload", "notify"];

/** A slip of the finger must not add a recurring monitor. */
function requireTraceable({ id, agent, operations }: Primitive, traced: Traced): void {
  if (agent.class !== "ocf") throw new SystoleError("failed", `Only OCF agents can be traced, and ${id} has none.`);
  const { name, interval } = traced;
  if (name === undefined || operations.some((operation) => isMeant(operation, traced))) return;
  const isOneOff = name === "monitor" ? interval !== undefined : ONE_OFF_ACTIONS.includes(name);
  if (isOneOff && parseDurationMs(interval ?? "0") === 0) return;
  throw new SystoleError("no-such-object", `${id} has no operation ${quote([name, interval].join(" ").trim())}.`);
}
