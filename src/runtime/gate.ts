// A gate is a shell that becomes a program once it is told which. If the daemon dies first, it is never told.
import { quote } from "../system/quote.ts";
import type { Variables } from "./environment.ts";

/** Well within what the kernel takes, so that whatever it would refuse is left for a launch to report. */
const MOST_EXPORTED_CHARACTERS = 16 * 1024;

export interface Program {
  readonly file: string;
  readonly args: readonly string[];
  readonly env: Variables;
}

export function gateWith(env: Variables): Program {
  // dash drops variables such as OCF_RESKEY_max-size, which bash passes on.
  const needsBash = env.SHELL === "/bin/bash" && Object.keys(env).some((name) => !isExportable(name));
  return needsBash ? { file: "/bin/bash", args: ["--norc", "-s"], env } : { file: "/bin/sh", args: ["-s"], env };
}

/** Whether a gate that was launched with `inherited` can make that into `wanted`. */
export function canSupply(inherited: Variables, wanted: Variables): boolean {
  const added = additions(inherited, wanted);
  return (
    Object.keys(inherited).every((name) => Object.hasOwn(wanted, name)) &&
    added.every(([name, value]) => isExportable(name) && !value.includes("\0")) &&
    added.flat().join("").length <= MOST_EXPORTED_CHARACTERS
  );
}

/** What to tell the gate. A shell runs nothing within braces until it has read them whole. */
export function wordFor({ file, args, env }: Program, inherited: Variables): string {
  const exports = additions(inherited, env).map(([name, value]) => `export ${name}=${quote(value)}; `);
  return `{ ${exports.join("")}exec ${[file, ...args].map(quote).join(" ")} </dev/null; }\n`;
}

function additions(inherited: Variables, wanted: Variables): [string, string][] {
  return Object.entries(wanted).filter(([name, value]) => inherited[name] !== value);
}

function isExportable(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}
