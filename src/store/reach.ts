import { isLoopback } from "../system/hosts.ts";
import { isSentinelUrl, parseSentinelUrl } from "./sentinel-set.ts";

/** Whether a store's URL would lead another machine to itself. */
export function isOnLoopback(url: string): boolean {
  if (isSentinelUrl(url)) return parseSentinelUrl(url).sentinels.some(({ host }) => isLoopback(host));
  return isLoopback(new URL(url).hostname.replace(/^\[|\]$/g, ""));
}
