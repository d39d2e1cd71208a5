import { hostname, userInfo } from "node:os";
import type { Request, Wish } from "../cluster/requests.ts";
import { uniqueId } from "../system/unique-id.ts";

export function signRequest(wish: Wish, who = `${userName()}@${hostname()}`): Request {
  return { id: uniqueId(), who, wish };
}

/** What can honestly be said of a request that got no answer. */
export function fateOf({ type }: Wish): string {
  if (type === "explain" || type === "observe") return "";
  if (type === "sync") return "Nothing was changed.";
  if (type === "edit") return 'The edit may or may not have been stored: check with "systole configure show".';
  return `The ${type} may or may not have been carried out: check with "systole status".`;
}

function userName(): string {
  try {
    return process.env.SUDO_USER ?? userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return `uid ${process.getuid?.() ?? "unknown"}`;
  }
}
