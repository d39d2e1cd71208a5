// The variables that agents get.
import type { AgentCall } from "../cib/definition.ts";
import { FEATURE_SET } from "../cib/pacemaker.ts";
import { compatDir } from "../system/compat-dir.ts";
import { isProgram } from "./host.ts";
import { type Environment, ocfRoot, splitPath } from "./search-path.ts";
import { EXIT_REASON_PREFIX } from "./transcript.ts";

export type Variables = Readonly<Record<string, string>>;

const SYSTEM_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/** What belongs to one run of an agent, or to the daemon alone. */
const NOT_INHERITED =
  /^(OCF_(RESKEY_|RESOURCE_|CHECK_LEVEL$)|SYSTOLE_(CHANGE$|GENERATION$|RELEASED_NODES$|SERVICE$|STORE)|REDISCLI_AUTH$|NOTIFY_SOCKET$)/;
const STORE_URL = /\b(redis|valkey)s?(\+\w+)?:\/\//i;

/** What every agent gets: our own environment less what would mislead it or leak the store's password. */
export function baseVariables(env: Environment): Variables {
  const inherited = Object.entries(env).filter(
    (entry): entry is [string, string] =>
      entry[1] !== undefined && !NOT_INHERITED.test(entry[0]) && !STORE_URL.test(entry[1]),
  );
  return {
    ...Object.fromEntries(inherited),
    PATH: [...new Set([compatDir(), ...splitPath(env.PATH), ...SYSTEM_PATH])].join(":"),
    // Stock agents look for the cluster's tools in both places.
    HA_SBIN_DIR: compatDir(),
    SYSTOLE_NODEJS: process.execPath,
    // Stock agents hand bash syntax to `$SHELL -c`.
    SHELL: isProgram("/bin/bash") ? "/bin/bash" : "/bin/sh",
    OCF_ROOT: ocfRoot(env),
    OCF_RA_VERSION_MAJOR: "1",
    OCF_RA_VERSION_MINOR: "1",
    OCF_EXIT_REASON_PREFIX: EXIT_REASON_PREFIX,
  };
}

/** What an OCF agent learns of one call. The cluster's own facts come last, so that no parameter can pose as one. */
export function callVariables({ resource, operation, grant, change }: AgentCall, node: string): Variables {
  const variables: Record<string, string> = {};
  const parameters = { ...resource.parameters, ...operation.parameters };
  for (const [name, value] of Object.entries(parameters)) variables[`OCF_RESKEY_${name}`] = value;
  if (parameters.OCF_CHECK_LEVEL !== undefined) variables.OCF_CHECK_LEVEL = parameters.OCF_CHECK_LEVEL;

  const meta = Object.entries(resource.meta).concat([
    ["name", operation.action],
    ["timeout", String(Math.round(operation.timeoutMs))],
    ["interval", String(Math.round(operation.intervalMs))],
    ["on_node", node],
  ]);
  for (const [name, value] of meta) variables[`OCF_RESKEY_CRM_meta_${name.replaceAll("-", "_")}`] = value;

  variables.OCF_RESKEY_crm_feature_set = FEATURE_SET;
  variables.OCF_RESOURCE_INSTANCE = resource.id;
  variables.OCF_RESOURCE_TYPE = resource.agent.type;
  variables.OCF_RESOURCE_PROVIDER = resource.agent.provider ?? "";
  if (change !== undefined) variables.SYSTOLE_CHANGE = change;
  if (grant !== undefined) {
    variables.SYSTOLE_GENERATION = grant.generation;
    variables.SYSTOLE_RELEASED_NODES = grant.releasedBy.join(" ");
  }
  return variables;
}
