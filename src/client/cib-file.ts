// A CIB in a file, in place of a cluster. It is read once, as it may be a pipe, and again only to be changed.
import { existsSync, realpathSync, statSync } from "node:fs";
import type { Configuration } from "../cib/configuration.ts";
import { describeChanges } from "../cib/diff.ts";
import type { Problem } from "../cib/problem.ts";
import { validateChange, validateLeniently } from "../cib/validate.ts";
import type { Source } from "../formats/source.ts";
import { printCib } from "../formats/xml/print.ts";
import { type Cib, readCib } from "../formats/xml/read.ts";
import { messageOf } from "../system/errors.ts";
import type { CibAccess } from "./cib-access.ts";
import { itemReaderFor, withToolsIds } from "./cib-xml.ts";
import { SystoleError } from "./errors.ts";
import { abridged, isError } from "./problems.ts";
import { admitNow } from "./review.ts";
import { readSourceFile } from "./source-file.ts";

/** The schemas that take all that we print, such as the role Promoted. */
const RECENT_SCHEMA = /^(?:none|pacemaker-(?:next|3\.(?:[7-9]|\d\d)|[4-9]\.\d+))$/;

export async function openCibFile(path: string): Promise<CibAccess> {
  let source = await readCibFile(path);
  return {
    client: undefined,
    async configuration() {
      const cib = await parse(source);
      return { configuration: cib.configuration, version: epochOf(cib) };
    },
    scene: async () => (await import("./simulation/scene.ts")).sceneOf(source, Date.now(), await itemReaderFor(source)),
    xml: () => Promise.resolve(source.text),
    async edit(change, lenient = false) {
      const edited = await rewriteCibFile(path, source, async (current) => {
        const cib = await parse(current);
        const { configuration, changes, warnings } = review(
          cib.configuration,
          await change(cib.configuration),
          lenient,
        );
        if (changes.length === 0) return { text: current.text, version: epochOf(cib), changes, warnings };
        return { text: printNext(cib, configuration), version: epochOf(cib) + 1, changes, warnings };
      });
      const { text, ...outcome } = edited;
      source = { ...source, text };
      return outcome;
    },
    close: () => undefined,
  };
}

async function readCibFile(path: string): Promise<Source> {
  if (existsSync(path)) return readSourceFile(path);
  throw new SystoleError("no-such-object", `Could not connect to the CIB: CIB_file names ${path}, which is not there.`);
}

/** `change` gives the new text. It runs again if the file turns out to hold something else than it was given. */
export async function rewriteCibFile<Result extends { readonly text: string }>(
  path: string,
  known: Source,
  change: (current: Source) => Promise<Result>,
): Promise<Result> {
  const first = await change(known);
  if (first.text === known.text) return first;
  const { overwrite, whileLocked } = await import("../system/shared-files.ts");
  const refusal = (why: string): Error =>
    new SystoleError("failed", `Cannot write ${path}: ${why}. Nothing was changed.`);
  if (!statSync(path).isFile()) throw refusal("it is not a regular file");
  const realPath = realpathSync(path);
  return whileLocked(realPath, async () => {
    const current = await readCibFile(path);
    const result = current.text === known.text ? first : await change(current);
    try {
      if (result.text !== current.text) overwrite(realPath, result.text);
    } catch (error) {
      throw refusal(messageOf(error));
    }
    return result;
  });
}

async function parse(source: Source): Promise<Cib> {
  const cib = readCib(source, await itemReaderFor(source));
  if (!cib.problems.some(isError)) return cib;
  throw new SystoleError("unreadable", `Cannot read ${source.name}.`, abridged(cib.problems));
}

/** A file may hold what a live cluster would refuse. Only what an edit brings in is held against it. */
function review(
  before: Configuration,
  wanted: Configuration,
  lenient: boolean,
): { configuration: Configuration; changes: string[]; warnings: Problem[] } {
  const { configuration, problems: objections } = admitNow(before, wanted);
  let problems = [...objections, ...validateChange(before, configuration, { lenient })];
  if (problems.some(isError)) problems = withoutKnown(problems, validateLeniently(before));
  const errors = problems.filter(isError);
  if (errors.length > 0) throw invalid(errors);
  return { configuration, changes: describeChanges(before, configuration), warnings: problems };
}

export function withoutKnown(problems: readonly Problem[], known: readonly Problem[]): Problem[] {
  const causes = new Set(known.map(({ cause }) => cause));
  return problems.filter(({ cause }) => !causes.has(cause));
}

export function invalid(errors: readonly Problem[]): SystoleError {
  return new SystoleError("invalid", "The configuration would be invalid. Nothing was changed.", abridged(errors));
}

function printNext(cib: Cib, configuration: Configuration): string {
  const { "validate-with": schema = "none", ...rest } = cib.header;
  const kept = RECENT_SCHEMA.test(schema) ? cib.header : rest;
  const header = { ...kept, epoch: epochOf(cib) + 1, num_updates: 0 };
  const text = printCib(withToolsIds({ ...configuration, xmlIds: { ...cib.xmlIds(), ...configuration.xmlIds } }), {
    header,
  });
  return text.replace(/<status\/>(?=\s*<\/cib>\s*$)/, (empty) => cib.status?.text ?? empty);
}

function epochOf({ header }: Cib): number {
  return Number(header.epoch ?? 0);
}
