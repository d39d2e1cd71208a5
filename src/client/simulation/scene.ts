// What `simulate`, `--dry-run` and `explain --xml-file` plan on: a cluster at one moment, from a file or live.
import type { Configuration } from "../../cib/configuration.ts";
import type { Problem } from "../../cib/problem.ts";
import { configurationAt } from "../../cib/moment.ts";
import type { ClusterStatus } from "../../cib/status.ts";
import { validateForSimulation } from "../../cib/validate.ts";
import { parseDate } from "../../cib/values.ts";
import type { Observation, Trial } from "../../cluster/requests.ts";
import type { ItemReader } from "../../formats/item-json.ts";
import { isXml, openingOf, positionAt, type Source } from "../../formats/source.ts";
import { INVENTORY_SET } from "../../formats/xml/inventory.ts";
import { type Cib, readCib } from "../../formats/xml/read.ts";
import { MalformedXml } from "../../formats/xml/status-scanner.ts";
import { readStatus } from "../../formats/xml/status.ts";
import { type Schedule, schedule } from "../../scheduler/schedule.ts";
import type { Client } from "../client.ts";
import { SystoleError } from "../errors.ts";
import { abridged, isError } from "../problems.ts";
import { readSourceFile } from "../source-file.ts";

export interface Scene {
  readonly configuration: Configuration;
  readonly status: ClusterStatus;
  /** Wall clock, in milliseconds since 1970. */
  readonly now: number;
  /** The members that vote, witnesses too, and whether each is there. A file does not say who votes. */
  readonly voters?: ReadonlyMap<string, boolean>;
  /** What systole would refuse to load, or would not act on. The plan is made all the same. */
  readonly warnings: readonly Problem[];
}

export function planOf({ configuration, status, now }: Scene, previous?: Schedule): Schedule {
  return schedule(configuration, status, now, previous);
}

/** Reads the value of `--now`. */
export function readTime(text: string): number {
  const time = parseDate(text);
  if (time !== undefined) return time;
  throw new SystoleError("usage", `--now takes a time such as 2030-01-31T12:00:00Z, not ${JSON.stringify(text)}.`);
}

/** A CIB with its status. `-` is standard input. */
export async function readScene(path: string, now = Date.now()): Promise<Scene> {
  const source = await readSourceFile(path);
  const items = source.text.includes(INVENTORY_SET) ? await import("../../formats/read-item.ts") : undefined;
  return sceneOf(source, now, items?.readItem);
}

export function sceneOf(source: Source, now: number, readItem?: ItemReader): Scene {
  requireXml(source);
  const cib = readCib(source, readItem);
  const { configuration, problems } = cib;
  if (problems.some(isError)) throw new SystoleError("unreadable", `Cannot read ${source.name}.`, abridged(problems));
  const doubts = validateForSimulation(configuration).map((problem): Problem => ({
    ...problem,
    at: problem.subject && cib.locate(problem.subject),
  }));
  if (doubts.some(isError)) throw new SystoleError("invalid", `Cannot simulate ${source.name}.`, doubts);
  return { configuration, status: statusOf(cib, source.name, now), now, warnings: [...abridged(problems), ...doubts] };
}

const CRM_OPENING =
  /^(node|primitive|group|clone|ms|master|location|colocation|order|property|tag|volume|claim|(rsc|op|fencing|storage)_\w+)\s/;

/** A configuration alone has no status to plan on. */
function requireXml(source: Source): void {
  const opening = isXml(source.text) ? undefined : openingOf(source)?.line;
  if (opening === undefined) return;
  const format = opening.startsWith("{") ? "JSON" : CRM_OPENING.test(opening) ? "crm text" : "not XML";
  throw new SystoleError(
    "unreadable",
    `Cannot read ${source.name}: it is ${format}, and a simulation takes a CIB, as "cibadmin --query" prints it. ` +
      'To try a configuration, use "systole simulate --load FILE", on the live cluster or with a CIB as --xml-file.',
  );
}

export function statusOf({ configuration, header, status }: Cib, file: string, now: number): ClusterStatus {
  const { text = "", line = 1 } = status ?? {};
  try {
    return readStatus(text, configurationAt(configuration, now).configuration, header, now);
  } catch (error) {
    if (!(error instanceof MalformedXml)) throw error;
    const within = positionAt({ name: file, text }, error.offset);
    const at = { ...within, line: line + within.line - 1 };
    throw new SystoleError("unreadable", `Cannot read ${file}.`, [{ severity: "error", cause: error.message, at }]);
  }
}

/** What the controller plans on at this moment. */
export async function liveScene(client: Client, now?: number, trial?: Trial): Promise<Scene> {
  return sceneFrom(await client.observe(trial), now);
}

export function sceneFrom({ configuration, status, voters, wall }: Observation, now?: number): Scene {
  return {
    configuration,
    status,
    now: now ?? wall,
    voters: new Map(voters.map(({ name, heard }) => [name, heard])),
    warnings: [],
  };
}
