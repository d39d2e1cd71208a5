// What a `node_state` says of its node: whether it is there, and whether its absence calls for a fence.
import type { ClusterSettings } from "../../cib/settings.ts";
import type { NodeStatus } from "../../cib/status.ts";
import { parseBoolean, SECOND_MS } from "../../cib/values.ts";
import { wholeNumber } from "./status-history.ts";
import type { Tag } from "./status-scanner.ts";

export const MEMBERSHIP_ATTRIBUTES = ["in_ccm", "crmd", "join", "expected", "remote_node"];

export interface Requests {
  readonly shutdown: boolean;
  readonly terminate: boolean;
}

/** True, `online`, or the time since when; 0 means no. */
export function isSet(text: string | undefined): boolean {
  return text === "online" || (parseBoolean(text ?? "") ?? wholeNumber(text) > 0);
}

export function stateOf(
  tag: Tag | undefined,
  { shutdown, terminate }: Requests,
  settings: ClusterSettings,
  now: number,
): NodeStatus["state"] {
  if (!tag) return settings.fencingEnabled && settings.startupFencing ? "lost" : "offline";
  const member = isSet(tag.get("in_ccm"));
  // It has no controller of its own. Only an import reads such nodes, to see what runs on them.
  if (isSet(tag.get("remote_node"))) return "online";
  const controlled = isSet(tag.get("crmd"));
  const join = tag.get("join");
  if (!settings.fencingEnabled) return member && controlled && join === "member" ? "online" : "offline";

  if (shutdown) return controlled ? "online" : "offline";
  if (tag.get("in_ccm") === undefined || join === "banned") return "lost";
  if (terminate) return member || controlled ? "lost" : "offline";
  if (tag.get("expected") !== "member") {
    if (!member && !controlled) return "offline";
    return !controlled && hasPendedTooLong(tag, settings, now) ? "lost" : "pending";
  }
  if (!member || !controlled) return "lost";
  if (join === "member") return "online";
  return join === "pending" || join === "down" ? "pending" : "lost";
}

function hasPendedTooLong(tag: Tag, { nodePendingTimeoutMs }: ClusterSettings, now: number): boolean {
  const memberSince = wholeNumber(tag.get("in_ccm")) * SECOND_MS;
  // 1 is "true", and no time.
  return nodePendingTimeoutMs > 0 && memberSince > SECOND_MS && now >= memberSince + nodePendingTimeoutMs;
}
