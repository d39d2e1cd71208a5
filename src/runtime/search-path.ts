// Where agents are looked for. Nothing here runs one.
import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { AGENT_CLASSES, isLinuxHaPlugIn } from "../cib/agent-classes.ts";
import type { Agent } from "../cib/configuration.ts";
import { isProgram } from "./host.ts";
import { packageRoot } from "./package-root.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const OWN_PROVIDER = "systole";

export interface AgentDir {
  readonly path: string;
  /** True for the package's agents and SYSTOLE_AGENT_PATH, false for what the system installed. */
  readonly ours: boolean;
  /** Whether a program of this name here is an agent of the class. `stonith:reboot` must not find /usr/sbin/reboot. */
  readonly admits: (type: string) => boolean;
}

const anyName = (): boolean => true;
const isFenceName = (type: string): boolean => type.startsWith("fence_");

export function ocfRoot(env: Environment): string {
  return env.OCF_ROOT === undefined || env.OCF_ROOT === "" ? "/usr/lib/ocf" : resolve(env.OCF_ROOT);
}

function initDir(env: Environment): string {
  return env.SYSTOLE_INIT_DIR === undefined || env.SYSTOLE_INIT_DIR === ""
    ? "/etc/init.d"
    : resolve(env.SYSTOLE_INIT_DIR);
}

function mayBeInitScript(agentClass: string): boolean {
  return agentClass === "lsb" || agentClass === "service";
}

export function splitPath(list: string | undefined): string[] {
  return (list ?? "")
    .split(":")
    .filter((dir) => dir !== "")
    .map((dir) => resolve(dir));
}

/** The directories that hold one folder for each OCF provider. */
export function providerRoots(env: Environment): string[] {
  return [...splitPath(env.SYSTOLE_AGENT_PATH), join(ocfRoot(env), "resource.d")];
}

/** The directories that may hold agents of one class and provider, first choice first. */
export function agentDirs({ class: agentClass, provider }: Omit<Agent, "type">, env: Environment): AgentDir[] {
  const extra = splitPath(env.SYSTOLE_AGENT_PATH);
  const packaged = join(packageRoot(), "agents");
  if (agentClass === "stonith") {
    const system = [...new Set(["/usr/sbin", ...splitPath(env.PATH)])];
    return [
      ...extra.flatMap((dir) => [dir, join(dir, "stonith")]).map((path) => ({ path, ours: true, admits: anyName })),
      { path: packaged, ours: true, admits: isFenceName },
      ...system.map((path) => ({ path, ours: false, admits: isFenceName })),
    ];
  }
  if (mayBeInitScript(agentClass)) return [{ path: initDir(env), ours: false, admits: anyName }];
  if (agentClass !== "ocf" || provider === undefined || !isPlainName(provider)) return [];
  return [
    ...extra.map((dir) => ({ path: join(dir, provider), ours: true, admits: anyName })),
    ...(provider === OWN_PROVIDER
      ? [{ path: packaged, ours: true, admits: (type: string) => !isFenceName(type) }]
      : []),
    { path: join(ocfRoot(env), "resource.d", provider), ours: false, admits: anyName },
  ];
}

export function locate(agent: Agent, env: Environment): { file: string; ours: boolean } | undefined {
  return candidates(agent, env).find(({ file }) => isProgram(file));
}

/** A file that stands where `locate` found no program. */
export function unusableFile(agent: Agent, env: Environment): string | undefined {
  return candidates(agent, env).find(({ file }) => existsSync(file))?.file;
}

/** Why `locate` found nothing. */
export function explainAbsence(agent: Agent, env: Environment): string {
  const files = candidates(agent, env).map(({ file }) => file);
  const unusable = unusableFile(agent, env);
  if (unusable !== undefined) return `${unusable} is not an executable file`;
  const name = [agent.class, agent.provider, agent.type].filter((part) => part !== undefined).join(":");
  if (!AGENT_CLASSES.includes(agent.class)) return `${name}: the class ${agent.class} is not supported`;
  if (isLinuxHaPlugIn(agent)) return `${name} is a Linux-HA plug-in, which is not supported`;
  if (files.length === 0) return `${name} is not the name of an agent`;
  return `${name} is not installed; looked for ${files.join(", ")}`;
}

function candidates(agent: Agent, env: Environment): { file: string; ours: boolean }[] {
  if (mayBeInitScript(agent.class) && isAbsolute(agent.type)) return [{ file: agent.type, ours: false }];
  if (!isPlainName(agent.type)) return [];
  return agentDirs(agent, env)
    .filter((dir) => dir.admits(agent.type))
    .map((dir) => ({ file: join(dir.path, agent.type), ours: dir.ours }));
}

/** A name that is not hidden and cannot lead out of its directory. */
export function isPlainName(name: string): boolean {
  return /^[^./][^/]*$/.test(name);
}
