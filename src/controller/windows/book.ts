// What an opening and an end write. The record and its effect go into one write, so neither outlives the other.
import type { Window } from "../../cib/configuration.ts";
import { readOptions } from "../../cib/options.ts";
import { DAY_MS } from "../../cib/values.ts";
import { DRAIN_OPTIONS, timingOf } from "../../cib/windows.ts";
import { DEFAULT_DRAIN_OPTIONS, type Drain, type DrainOptions, type DrainOutcome } from "../../cluster/drains.ts";
import type { Ledger } from "../../cluster/ledger.ts";
import type { Loan, Opening, Purpose, Switch, WindowBook } from "../../cluster/windows.ts";
import { withDrain, withDrainAs } from "../drain/wishes.ts";
import { withConfiguration } from "../editions.ts";
import type { Situation } from "../situation.ts";
import { isOn, keyOf, loanOf, obstacleTo, switchesFor, withSwitch } from "./switches.ts";

const BLANK: WindowBook = { openings: [], loans: [] };

/** The id of a drain that a window began starts so. */
const DRAIN_PREFIX = "window:";

const CUT_SHORT: DrainOutcome = { type: "cancelled", reasons: ["Its window closed before the drain was done."] };

export function bookOf({ windows = BLANK }: Ledger): WindowBook {
  return windows;
}

/** An opening for another node, resource or action was that of another window by this name. */
export function openingOf(ledger: Ledger, window: Window): Opening | undefined {
  return bookOf(ledger).openings.find((opening) => opening.window === window.id && isSamePurpose(opening, window));
}

function isSamePurpose(a: Purpose, b: Purpose): boolean {
  return a.action === b.action && a.node === b.node && a.resource === b.resource;
}

export function withOpening(draft: Ledger, window: Window, at: number, wall: number): Ledger {
  const { id, action, node, resource } = window;
  const { configuration } = draft.edition;
  const needs = switchesFor(configuration, window);
  const opening: Opening = { window: id, action, node, resource, at, until: at + timingOf(window).durationMs, needs };
  if (action === "drain") return withRecord(draft, { ...opening, owesDrain: true });

  const off = needs.filter((each) => !isOn(configuration, each));
  const free = off.filter((each) => obstacleTo(configuration, each) === undefined);
  const trouble = off.flatMap((each) => obstacleTo(configuration, each) ?? []).join(" ") || undefined;
  const switched = free.reduce((edited, each) => withSwitch(edited, each, "true"), configuration);
  const loans = free.map((each) => loanOf(configuration, each));
  return withRecord(withConfiguration(draft, switched, authorOf(id), wall), { ...opening, trouble }, loans);
}

/** A drain that is refused is still owed. */
export function withOwedDrain(draft: Ledger, window: Window, opening: Opening, situation: Situation): Ledger {
  const { id, node = "" } = window;
  const { configuration } = draft.edition;
  const request = { id: `${DRAIN_PREFIX}${id}:${opening.at}`, who: authorOf(id) };
  const drained = withDrain(draft, { ...request, node, options: drainOptionsOf(window) }, situation);
  if ("type" in drained) {
    const trouble = "reason" in drained ? drained.reason.replaceAll("\n", " ") : undefined;
    return trouble === opening.trouble ? draft : withRecord(draft, { ...opening, trouble });
  }
  const loans = opening.needs.filter((each) => !isOn(configuration, each)).map((each) => loanOf(configuration, each));
  return withRecord(drained, { ...opening, owesDrain: undefined, trouble: undefined }, loans);
}

function drainOptionsOf({ options = {} }: Window): DrainOptions {
  const read = Object.entries(readOptions(DRAIN_OPTIONS, new Map(Object.entries(options))));
  return { ...DEFAULT_DRAIN_OPTIONS, ...Object.fromEntries(read.filter(([, value]) => value !== undefined)) };
}

function withRecord(draft: Ledger, opening: Opening, newLoans: readonly Loan[] = []): Ledger {
  const { openings, loans } = bookOf(draft);
  const others = openings.filter(({ window }) => window !== opening.window);
  return { ...draft, windows: { openings: [...others, opening], loans: [...loans, ...newLoans] } };
}

/** What the operator has switched off, or has drained anew, is the operator's from then on. */
export function withoutOverridden(draft: Ledger): Ledger {
  const { openings, loans } = bookOf(draft);
  const kept = loans.filter((loan) => {
    const drain = loan.name === "cordoned" ? draft.drains?.find(({ node }) => node === loan.id) : undefined;
    return isOn(draft.edition.configuration, loan) && (!drain || isOfWindow(drain));
  });
  return kept.length === loans.length ? draft : { ...draft, windows: { openings, loans: kept } };
}

/** Closes what is over, and undoes what no open window needs. */
export function withEnds(draft: Ledger, situation: Situation): Ledger {
  const { wall } = situation.time;
  const book = bookOf(draft);
  const windows = new Map(draft.edition.configuration.windows?.map((window) => [window.id, window]));
  const openings = book.openings.flatMap((opening) => reviewed(opening, windows.get(opening.window), wall) ?? []);
  const needs = new Set(openings.flatMap((opening) => (opening.closed ? [] : opening.needs.map(keyOf))));
  const isNeeded = (which: Switch): boolean => needs.has(keyOf(which));
  const due = book.loans.filter((loan) => !isNeeded(loan));
  const overdue = (draft.drains ?? []).filter(
    (drain) => isOfWindow(drain) && !drain.outcome && !isNeeded({ of: "node", id: drain.node, name: "cordoned" }),
  );
  const changed = book.openings.filter((opening) => !openings.includes(opening));
  if (changed.length + due.length + overdue.length === 0) return draft;

  const who = authorOf(changed.map(({ window }) => window).join(", ") || "closed");
  const calm = overdue.reduce((ledger, drain) => withDrainAs(ledger, { ...drain, outcome: CUT_SHORT }), draft);
  const restored = due.reduce((edited, loan) => withSwitch(edited, loan, loan.before), draft.edition.configuration);
  const loans = book.loans.filter(isNeeded);
  return {
    ...withConfiguration(calm, restored, who, wall),
    windows: openings.length > 0 ? { openings, loans } : undefined,
  };
}

/** The same object while nothing about it changes, and undefined once it can be forgotten. */
function reviewed(opening: Opening, window: Window | undefined, wall: number): Opening | undefined {
  // Controllers' clocks differ, but not by this much. To believe it would keep the window from opening until then.
  const isMisdated = opening.at > wall + DAY_MS;
  const isConfigured = window !== undefined && isSamePurpose(opening, window);
  if (opening.closed !== undefined) return isMisdated || (!isConfigured && wall >= opening.until) ? undefined : opening;
  if (isMisdated) return { ...opening, closed: "a clock that was far ahead had opened it" };
  if (!isConfigured) return { ...opening, closed: window ? "it was changed" : "it was deleted" };
  const until = opening.at + timingOf(window).durationMs;
  if (wall >= until) return { ...opening, until, closed: "its time is up" };
  return until === opening.until ? opening : { ...opening, until };
}

function isOfWindow({ id }: Drain): boolean {
  return id.startsWith(DRAIN_PREFIX);
}

function authorOf(window: string): string {
  return `systole (window ${window})`;
}
