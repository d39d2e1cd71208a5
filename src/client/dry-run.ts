// Every change passes through the client as a wish. Under `dryRun` the client throws this instead of sending it.
import type { Problem } from "../cib/problem.ts";
import type { Trial, Wish } from "../cluster/requests.ts";

export const NOTHING_CHANGED = "This is a dry run, so nothing was changed.";

/** What befalls a node, and a transient attribute, do not go through the controller, so they are no wishes. */
export type Intent =
  | Wish
  | { readonly type: "shutdown" | "boot" | "restart" | "loss"; readonly node: string }
  // Without a value, it is deleted.
  | { readonly type: "attribute"; readonly node: string; readonly name: string; readonly value: string | undefined };

export class Withheld extends Error {
  override readonly name = "Withheld";
  readonly wish: Intent;
  readonly changes: readonly string[];
  readonly warnings: readonly Problem[];
  /** The command goes on to undo its edit, as a restart does. */
  isUndone = false;

  constructor(wish: Intent, changes: readonly string[] = [], warnings: readonly Problem[] = []) {
    super(NOTHING_CHANGED);
    this.wish = wish;
    this.changes = changes;
    this.warnings = warnings;
  }
}

/** Whatever is not known to be harmless counts as a change. */
export function changesAnything({ type }: Wish): boolean {
  return type !== "sync" && type !== "explain" && type !== "observe" && type !== "plan-drain";
}

export function isTrial(wish: Intent): wish is Trial {
  return wish.type === "fence" || wish.type === "clearstate" || wish.type === "dismiss" || wish.type === "ticket";
}
