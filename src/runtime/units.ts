// systemd's units, as far as they can be known without starting one. agents/lib/systemd-unit runs them.
import { spawnSync } from "node:child_process";
import { isUnitName } from "../cib/agent-classes.ts";
import { baseVariables } from "./environment.ts";
import type { Environment } from "./search-path.ts";

const UNIT_SUFFIX = /\.(service|socket|mount|automount|swap|timer|path|target)$/;
const QUERY_TIMEOUT_MS = 10_000;

/** A name without a kind is a service. */
export function unitOf(type: string): string {
  return UNIT_SUFFIX.test(type) ? type : `${type}.service`;
}

/** The installed units, with services under their short names. It needs no running systemd. */
export function listUnits(env: Environment, pattern?: string): string[] {
  return systemctl(["list-unit-files", "--no-legend", ...(pattern === undefined ? [] : [pattern])], env)
    .map((line) => line.split(/\s/, 1)[0] ?? "")
    .filter((unit) => UNIT_SUFFIX.test(unit))
    .map((unit) => unit.replace(/\.service$/, ""));
}

/** The unit's description, or else its name. Undefined if it is not installed. */
export function describeUnit(type: string, env: Environment): string | undefined {
  if (!isUnitName(type)) return undefined;
  const unit = unitOf(type);
  const lines = systemctl(["show", unit, "--property=LoadState,Description"], env);
  const property = (name: string): string | undefined =>
    lines.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1);
  const state = property("LoadState");
  if (state !== undefined) return state === "not-found" ? undefined : (property("Description") ?? unit);
  // Without a running systemd only the files can tell, and an instance has that of its template.
  const file = unit.replace(/@.*\./, "@.");
  return listUnits(env, file).map(unitOf).includes(file) ? unit : undefined;
}

/** No lines if it is not installed, or fails. */
function systemctl(args: readonly string[], env: Environment): string[] {
  const { status, stdout } = spawnSync("systemctl", args, {
    env: baseVariables(env),
    encoding: "utf8",
    timeout: QUERY_TIMEOUT_MS,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return status === 0 ? stdout.split("\n") : [];
}
