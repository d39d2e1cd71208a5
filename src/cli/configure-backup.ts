// `configure backup`.
import { join } from "node:path";
import { listBackups, printBackup, saveBackup, takeBackup } from "../client/backups.ts";
import { SystoleError } from "../client/errors.ts";
import type { Context } from "./context.ts";
import { paint } from "./output.ts";
import { table } from "./table.ts";
import { localTime } from "./time.ts";

export async function backup(context: Context<{ list?: boolean }>, target: string | undefined): Promise<void> {
  if (context.options.list) {
    if (target !== undefined) throw new SystoleError("usage", "--list takes no file. Name a directory with --dir.");
    return list(context);
  }
  if (target === "") throw new SystoleError("usage", "The name of the file is empty.");
  const taken = await takeBackup(await context.client());
  if (context.options.dryRun) {
    const place = target === "-" ? "standard output" : (target ?? join(context.dir, "backups"));
    return context.sayInstead(`write a backup of version ${taken.version} to ${place}`);
  }
  if (target === "-") {
    context.output.document(printBackup(taken));
    return;
  }
  const { cluster, version } = taken;
  const path = await saveBackup(taken, context.dir, target);
  context.output.result({ path, cluster, version }, [`Version ${version} is backed up in ${path}`]);
}

async function list({ dir, output }: Context): Promise<void> {
  const backups = await listBackups(dir);
  const rows = backups.map((file) =>
    "problem" in file
      ? [`version ${file.version}`, paint("red", "unusable"), file.path, file.problem]
      : [`version ${file.version}`, paint("dim", localTime(file.takenAt)), file.path],
  );
  output.result({ backups }, rows.length > 0 ? table(rows) : [`There are no backups in ${dir}.`]);
}
