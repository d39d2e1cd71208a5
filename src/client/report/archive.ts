// Packs texts with the system's tar. The archive appears whole or not at all, and only its owner can read it.
import { execFile } from "node:child_process";
import { accessSync, constants, lstatSync } from "node:fs";
import { link, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { hasCode, messageOf } from "../../system/errors.ts";
import { draftBeside, makePrivateDir, PRIVATE_FILE } from "../../system/private-files.ts";
import { SystoleError } from "../errors.ts";

const TAR_TIMEOUT_MS = 120_000;

export interface Destination {
  /** Absolute. */
  readonly path: string;
  readonly overwrites: boolean;
}

export function requireWritable({ path, overwrites }: Destination): void {
  let existing;
  try {
    accessSync(dirname(path), constants.W_OK);
    existing = lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    throw cannotWrite(path, error);
  }
  if (existing && !existing.isFile())
    throw new SystoleError("usage", `${path} is not a plain file. Choose another name.`);
  if (existing && !overwrites) {
    throw new SystoleError("exists", `${path} exists already. Choose another name, or add --force.`);
  }
}

/** The files unpack into one folder, `root`. */
export async function writeArchive(
  destination: Destination,
  root: string,
  files: ReadonlyMap<string, string>,
  signal?: AbortSignal,
): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), "systole-report-"));
  const draft = draftBeside(destination.path);
  try {
    for (const [name, text] of files) {
      const path = join(scratch, root, name);
      makePrivateDir(dirname(path));
      await writeFile(path, text, { mode: PRIVATE_FILE, signal });
    }
    await writeFile(draft, "", { mode: PRIVATE_FILE, flag: "wx" });
    // TAR_OPTIONS and GZIP could change what is packed.
    const options = { env: { PATH: process.env.PATH }, timeout: TAR_TIMEOUT_MS, signal };
    await promisify(execFile)("tar", ["-czf", draft, "-C", scratch, root], options);
    await putInPlace(draft, destination);
  } catch (error) {
    if (error instanceof SystoleError) throw error;
    throw cannotWrite(destination.path, hasCode(error, "ENOENT") && isOfTar(error) ? "tar is not installed" : error);
  } finally {
    await Promise.all([rm(draft, { force: true }), rm(scratch, { recursive: true, force: true })]);
  }
}

/** Unlike a rename, a link fails if the name was taken meanwhile. Not every file system has links. */
async function putInPlace(draft: string, destination: Destination): Promise<void> {
  try {
    await link(draft, destination.path);
  } catch {
    requireWritable(destination);
    await rename(draft, destination.path);
  }
}

function isOfTar(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).syscall === "spawn tar";
}

function cannotWrite(path: string, error: unknown): SystoleError {
  return new SystoleError("failed", `Cannot write ${path}: ${messageOf(error).trim()}.`);
}
