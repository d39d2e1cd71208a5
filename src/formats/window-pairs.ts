// A window as name=value pairs, for crm text and XML to carry.
import type { Window } from "../cib/configuration.ts";
import { given } from "./given.ts";
import type { Objection } from "./item-json.ts";

type Pairs = Readonly<Record<string, string>>;

export const WINDOW_ACTIONS = ["drain", "maintenance"] as const;

export function pairsOfWindow({ node, resource, cron, timeZone, duration, options }: Window): Pairs {
  return given({ node, resource, cron, "time-zone": timeZone, duration, ...options }) as Pairs;
}

/** Pairs of other names become its options, for `validate` to judge. */
export function windowOfPairs(id: string, action: Window["action"], pairs: Pairs): Window | Objection {
  const { node, resource, cron, "time-zone": timeZone, duration, ...others } = pairs;
  if (cron === undefined)
    return { cause: "A window needs a schedule.", remedy: 'Add one, such as cron="0 2 * * sun".' };
  if (duration === undefined) return { cause: "A window needs a duration.", remedy: "Add one, such as duration=2h." };
  const options = Object.keys(others).length > 0 ? others : undefined;
  return given({ id, action, node, resource, cron, timeZone, duration, options });
}
