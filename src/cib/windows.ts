// Maintenance windows: what their values mean. When they open, the daemon's calendar knows.
import type { Configuration, Window } from "./configuration.ts";
import { cronExpression } from "./cron.ts";
import { memoise } from "./memoise.ts";
import { option, type OptionTable } from "./options.ts";
import { boolean, count, duration } from "./value-types.ts";
import { DAY_MS } from "./values.ts";

export const WINDOW_DURATION = duration(1000, 31 * DAY_MS);

const WAIT = duration(1, 31 * DAY_MS);

/** Those of `systole node drain`, whose defaults they have. */
export const DRAIN_OPTIONS = {
  noun: "option of a drain",
  honoured: {
    timeoutMs: option<number | undefined>("timeout", WAIT, undefined),
    graceMs: option<number | undefined>("grace-period", duration(0, DAY_MS), undefined),
    detachTimeoutMs: option<number | undefined>("detach-timeout", WAIT, undefined),
    reattachTimeoutMs: option<number | undefined>("reattach-timeout", WAIT, undefined),
    retries: option<number | undefined>("retries", count(0), undefined),
    volumesAtOnce: option<number | undefined>("volumes-at-once", count(1), undefined),
    force: option<boolean | undefined>("force", boolean, undefined),
    ignoreEverywhere: option<boolean | undefined>("ignore-everywhere", boolean, undefined),
    leaveUnmanaged: option<boolean | undefined>("leave-unmanaged", boolean, undefined),
    leavePinned: option<boolean | undefined>("leave-pinned", boolean, undefined),
  },
  ignored: [],
  inert: [],
} satisfies OptionTable;

export interface Timing {
  readonly cron: string;
  readonly timeZone: string;
  readonly durationMs: number;
}

/** Of a valid window. */
export const timingOf = memoise((window: Window): Timing => ({
  cron: cronExpression.read(window.cron) ?? window.cron,
  timeZone: window.timeZone ?? "UTC",
  durationMs: WINDOW_DURATION.read(window.duration) ?? 0,
}));

/** A configuration without windows has no such field. */
export function withWindows(configuration: Configuration, windows: Window[]): Configuration {
  const { windows: _replaced, ...rest } = configuration;
  return windows.length > 0 ? { ...rest, windows } : rest;
}
