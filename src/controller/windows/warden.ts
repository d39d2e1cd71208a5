import type { Window } from "../../cib/configuration.ts";
import { formatDate } from "../../cib/values.ts";
import { timingOf } from "../../cib/windows.ts";
import type { Happening } from "../../cluster/history.ts";
import type { Ledger } from "../../cluster/ledger.ts";
import type { Overview } from "../../cluster/overview.ts";
import { describePurpose, type Calendar, type WindowOverview } from "../../cluster/windows.ts";
import { isJoining } from "../roster.ts";
import type { Situation } from "../situation.ts";
import { bookOf, openingOf, withEnds, withOpening, withoutOverridden, withOwedDrain } from "./book.ts";
import { Timetable } from "./timetable.ts";

const OPENINGS_SHOWN = 3;

/** Opens and closes maintenance windows. What is due follows from the ledger and the time, so any controller sees it. */
export class Warden {
  readonly #timetable: Timetable;
  /** The plan under which each window's drain was last tried. */
  readonly #tried = new WeakMap<Window, Situation["plan"]>();

  constructor(calendar: Calendar) {
    this.#timetable = new Timetable(calendar);
  }

  /** It takes one step to a write, and none in a write that has a new version already. */
  amend(first: Ledger, situation: Situation): Ledger {
    const { ledger, time } = situation;
    const { windows = [] } = first.edition.configuration;
    if (windows.length === 0 && !first.windows) return first;
    const draft = withoutOverridden(first);
    if (draft.edition !== ledger.edition) return draft;
    // Openings go first, so that what one window hands to the next is not undone in between.
    for (const window of windows) {
      const at = this.#dueOpening(draft, window, time.wall);
      if (at !== undefined) return withOpening(draft, window, at, time.wall);
    }
    const ended = withEnds(draft, situation);
    return ended === draft ? this.#withNextDrain(draft, windows, situation) : ended;
  }

  /** Until the next opening or end, but for no more than `longestMs`. Infinity if there is none. */
  sleepMs({ ledger, time: { wall } }: Situation, longestMs: number): number {
    const { windows = [] } = ledger.edition.configuration;
    const openings = windows.map((window) => this.#timetable.next(timingOf(window), wall));
    const ends = bookOf(ledger).openings.map(({ until }) => until);
    const wakeAt = Math.min(...openings, ...ends.filter((until) => until > wall));
    return wakeAt === Infinity ? Infinity : Math.min(wakeAt - wall, longestMs);
  }

  withWindows(overview: Overview, { ledger, time }: Situation): Overview {
    const windows = ledger.edition.configuration.windows?.map((window) => this.#describe(ledger, window, time.wall));
    if (!windows) return overview;
    return { ...overview, windows, warnings: [...overview.warnings, ...windows.flatMap(warningsAbout)] };
  }

  #dueOpening(draft: Ledger, window: Window, wall: number): number | undefined {
    const timing = timingOf(window);
    const last = openingOf(draft, window);
    // What it did for its former purpose is closed first.
    if (!last && bookOf(draft).openings.some((each) => each.window === window.id && !each.closed)) return undefined;
    return this.#timetable.latest(timing, Math.max(last?.at ?? -Infinity, wall - timing.durationMs), wall);
  }

  /** A drain that was refused is tried again whenever the cluster has come to rest in another state. */
  #withNextDrain(draft: Ledger, windows: readonly Window[], situation: Situation): Ledger {
    const { plan } = situation;
    for (const window of windows) {
      const opening = openingOf(draft, window);
      if (!opening?.owesDrain || opening.closed || isUnsurveyed(window, situation)) continue;
      if (opening.trouble !== undefined && (plan.actions.length > 0 || this.#tried.get(window) === plan)) continue;
      this.#tried.set(window, plan);
      const drained = withOwedDrain(draft, window, opening, situation);
      if (drained !== draft) return drained;
    }
    return draft;
  }

  #describe(ledger: Ledger, window: Window, wall: number): WindowOverview {
    const { id, action, node, resource } = window;
    const [timing, last] = [timingOf(window), openingOf(ledger, window)];
    const iso = (time: number): string => new Date(time).toISOString();
    return {
      ...{ id, action, node, resource, ...timing },
      openUntil: last && !last.closed ? iso(last.until) : undefined,
      lastOpening: last && iso(last.at),
      nextOpenings: this.#timetable.upcoming(timing, wall, OPENINGS_SHOWN).map(iso),
      trouble: last?.trouble,
    };
  }
}

/** As after a start of the whole cluster: nobody knows yet what runs on the node. */
function isUnsurveyed({ node }: Window, { members, plan }: Situation): boolean {
  const member = members.find(({ name }) => name === node);
  if (member && (member.state === "pending" || isJoining(member))) return true;
  return plan.actions.some((action) => action.action === "probe" && action.node === node);
}

function warningsAbout({ id, openUntil, nextOpenings, trouble }: WindowOverview): string[] {
  if (nextOpenings.length === 0) return [`The window ${id} never opens: its time does not occur in its time zone.`];
  return openUntil && trouble ? [`The window ${id} is open, but has not taken effect: ${trouble}`] : [];
}

export function changesOfWindows(before: Ledger, after: Ledger): Happening[] {
  if (before.windows === after.windows) return [];
  return bookOf(after).openings.flatMap((opening): Happening[] => {
    const { window, at, until, trouble, closed } = opening;
    const old = bookOf(before).openings.find((each) => each.window === window && each.at === at);
    const entry = { type: "window", window, target: opening.node ?? opening.resource ?? "" } as const;
    if (closed !== undefined) return old?.closed ? [] : [{ ...entry, state: "closed", why: closed }];
    const isNew = !old || old.closed !== undefined;
    const why = `${describePurpose(opening)} until ${formatDate(until)}`;
    return [
      ...(isNew ? [{ ...entry, state: "opened", why } as const] : []),
      ...(trouble !== undefined && trouble !== old?.trouble
        ? [{ ...entry, state: "hindered", why: trouble } as const]
        : []),
    ];
  });
}
