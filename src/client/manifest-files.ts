import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Source } from "../formats/source.ts";
import { messageOf } from "../system/errors.ts";
import { SystoleError } from "./errors.ts";
import { readSourceFile } from "./source-file.ts";

const MANIFEST_NAME = /^[^.].*\.(ya?ml|json)$/;
const MAX_FILES = 2000;

/** Files, `-` for standard input, and directories, which stand for their `.yaml`, `.yml` and `.json` files. */
export async function readPaths(paths: readonly string[], recursive = false): Promise<Source[]> {
  const files = new Set(paths.flatMap((path) => (isDirectory(path) ? manifestsIn(path, recursive) : path)));
  const sources: Source[] = [];
  for (const file of files) sources.push(await readSourceFile(file));
  return sources;
}

function isDirectory(path: string): boolean {
  if (/^https?:\/\//.test(path)) {
    throw new SystoleError("usage", 'systole fetches no URL. Pipe the text to "-f -" instead.');
  }
  try {
    return path !== "-" && statSync(path).isDirectory();
  } catch {
    // Reading it as a file tells what is wrong.
    return false;
  }
}

/** By name, a directory's own files first. It follows no link to a directory, and enters no hidden one. */
function manifestsIn(top: string, recursive: boolean): string[] {
  const files: string[] = [];
  const directories = [top];
  for (const directory of directories) {
    for (const { name, isDirectory } of entriesOf(directory)) {
      if (isDirectory && recursive && !name.startsWith(".")) directories.push(join(directory, name));
      if (!isDirectory && MANIFEST_NAME.test(name)) files.push(join(directory, name));
    }
    if (files.length > MAX_FILES)
      throw new SystoleError("unreadable", `${top} holds more than ${MAX_FILES} manifests.`);
  }
  if (files.length > 0) return files;
  const remedy = recursive ? "" : " With -R, the directories in it are read too.";
  throw new SystoleError("unreadable", `${top} holds no .yaml, .yml or .json file.${remedy}`);
}

function entriesOf(directory: string): { name: string; isDirectory: boolean }[] {
  try {
    return readdirSync(directory, { withFileTypes: true })
      .map((entry) => ({ name: entry.name, isDirectory: entry.isDirectory() }))
      .sort((left, right) => (left.name < right.name ? -1 : 1));
  } catch (error) {
    throw new SystoleError("unreadable", `Cannot read ${directory}: ${messageOf(error)}.`);
  }
}
