// Files and directories for their owner alone. Each gets its mode as it is made: a strict umask would do that too, but
// agents and their services would inherit it.
import { mkdirSync, promises, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const PRIVATE_FILE = 0o600;

/** With its missing parents. One that is there already keeps its mode. */
export function makePrivateDir(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/**
 * Whatever happens meanwhile, `path` holds what it held or all of `text`. Leave out the `flush` only for a file that
 * means nothing after a power cut.
 */
export function replacePrivateFile(path: string, text: string, { flush } = { flush: true }): void {
  const draft = draftBeside(path);
  try {
    writeFileSync(draft, text, { mode: PRIVATE_FILE, flag: "wx", flush });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** The same, without holding up the thread. Once it resolves, no power cut brings the old text back. */
export async function commitPrivateFile(path: string, text: string): Promise<void> {
  // Not from node:fs/promises, which every command would then load.
  const { open, rename, rm, writeFile } = promises;
  const draft = draftBeside(path);
  try {
    await writeFile(draft, text, { mode: PRIVATE_FILE, flag: "wx", flush: true });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  const directory = await open(dirname(path), "r");
  await directory.sync().finally(() => directory.close());
}

/** Two writers of one file never share a draft. */
export function draftBeside(path: string): string {
  return join(dirname(path), `.${crypto.randomUUID()}.new`);
}
