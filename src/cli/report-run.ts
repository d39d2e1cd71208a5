import { statSync } from "node:fs";
import { resolve } from "node:path";
import { quote } from "../cib/problem.ts";
import { parseDate, parseDurationMs } from "../cib/values.ts";
import { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { requireWritable, writeArchive } from "../client/report/archive.ts";
import { gatherReport } from "../client/report/contents.ts";
import { catchingInterruptions } from "../system/interruptions.ts";
import type { Context } from "./context.ts";

const DEFAULT_TIMEOUT_MS = 300_000;

export interface ReportFlags {
  readonly since?: string;
}

export async function runReport(context: Context<ReportFlags>, typed?: string): Promise<void> {
  const { dir, options, output } = context;
  if (typed === "-") throw new SystoleError("usage", "A report is not written to standard output. Name a file.");
  const since = options.since === undefined ? 0 : readSince(options.since);
  const root = `systole-report-${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}`;
  const destination = { path: resolve(typed ?? `${root}.tar.gz`), overwrites: Boolean(options.force ?? options.yes) };
  requireWritable(destination);
  if (options.dryRun) return context.sayInstead(`write ${destination.path}`);

  output.progress("gathering the report");
  const deadline = new Deadline(options.timeout ?? DEFAULT_TIMEOUT_MS);
  const { files, missing } = await gatherReport({ dir, connect: () => context.client(), deadline, since });
  await catchingInterruptions((signal) => writeArchive(destination, root, files, signal));

  const { path: file } = destination;
  const bytes = statSync(file).size;
  output.result({ file, bytes, files: [...files.keys()], missing }, [
    `Wrote ${file} (${files.size} files, ${Math.ceil(bytes / 1024)} KiB).`,
    ...(missing.length > 0 ? ["It lacks:", ...missing.map((sentence) => `  ${sentence}`)] : []),
    "The secrets that systole can recognise are removed. Look it over before you pass it on.",
  ]);
}

function readSince(text: string): number {
  const agoMs = parseDurationMs(text);
  const since = agoMs === undefined ? parseDate(text) : Date.now() - agoMs;
  if (since !== undefined) return Math.max(0, since);
  throw new SystoleError(
    "usage",
    `--since takes a duration such as 2h, or a time such as 2030-01-31T12:00:00Z, not ${quote(text)}.`,
  );
}
