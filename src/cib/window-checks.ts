import type { Configuration, Window } from "./configuration.ts";
import { checkNodeName } from "./constraint-checks.ts";
import { cronExpression } from "./cron.ts";
import { podIdsOf } from "./inventory/consumer-checks.ts";
import { findOption, knownNames } from "./options.ts";
import { didYouMean, error, type Problem, quote } from "./problem.ts";
import { resourcesOf } from "./resources.ts";
import { closest } from "./suggest.ts";
import type { ValueType } from "./value-types.ts";
import { DRAIN_OPTIONS, WINDOW_DURATION } from "./windows.ts";

const OWN_NAMES = ["node", "resource", "cron", "time-zone", "duration"];

/** Asking takes a while, and every edit is checked whole. */
const knownZones = new Set<string>();

const timeZone: ValueType<string> = {
  expected: "the name of a time zone, such as Europe/Berlin or UTC",
  read: (text) => (isTimeZone(text) ? text : undefined),
  guess: (text) => {
    const zones = Intl.supportedValuesOf("timeZone");
    return zones.find((zone) => zone.toLowerCase().endsWith(`/${text.toLowerCase()}`)) ?? closest(text, zones);
  },
};

function isTimeZone(name: string): boolean {
  // Only some releases of Node take an offset, and all members must agree.
  if (!/^[a-z][\w/+-]*$/i.test(name)) return false;
  try {
    if (!knownZones.has(name)) new Intl.DateTimeFormat("en-US", { timeZone: name });
    knownZones.add(name);
    return true;
  } catch {
    return false;
  }
}

export function* checkWindows(configuration: Configuration): Iterable<Problem> {
  if (!configuration.windows) return;
  const targets = new Set([
    ...resourcesOf(configuration).map(({ resource }) => resource.id),
    ...configuration.tags.map(({ id }) => id),
    ...podIdsOf(configuration).keys(),
  ]);
  for (const window of configuration.windows) {
    const { id } = window;
    yield* checkTarget(window, targets);
    yield* checkValue(id, "cron", window.cron, cronExpression);
    yield* checkValue(id, "duration", window.duration, WINDOW_DURATION);
    if (window.timeZone !== undefined) yield* checkValue(id, "time-zone", window.timeZone, timeZone);
    yield* checkDrainOptions(window);
  }
}

function* checkTarget({ id, action, node, resource }: Window, targets: ReadonlySet<string>): Iterable<Problem> {
  if ((node === undefined) === (resource === undefined)) {
    yield error({ id }, `${id}: a window is for one node or one resource.`, "Give either node=NAME or resource=ID.");
  } else if (node !== undefined) {
    yield* checkNodeName(id, node);
  } else if (action === "drain") {
    yield error({ id, word: "resource" }, `${id}: only a node can be drained.`, "Give node=NAME, or use maintenance.");
  } else if (resource !== undefined && !targets.has(resource)) {
    const remedy = didYouMean(closest(resource, targets)) ?? "Define it, or name another.";
    yield error({ id, word: resource }, `${id}: there is no resource ${quote(resource)}.`, remedy);
  }
}

function* checkDrainOptions({ id, action, options = {} }: Window): Iterable<Problem> {
  for (const [word, value] of Object.entries(options)) {
    const option = findOption(DRAIN_OPTIONS, word);
    if (!option) {
      const names = [...OWN_NAMES, ...(action === "drain" ? knownNames(DRAIN_OPTIONS) : [])];
      const remedy = didYouMean(closest(word, names)) ?? `It takes ${names.join(", ")}.`;
      yield error({ id, word }, `${id}: a window has no option ${quote(word)}.`, remedy);
    } else if (action === "drain") {
      yield* checkValue(id, word, value, option.type);
    } else {
      yield error(
        { id, word },
        `${id}: ${word} is an option of a drain, and this window does not drain.`,
        "Remove it.",
      );
    }
  }
}

function* checkValue(id: string, word: string, text: string, type: ValueType<unknown>): Iterable<Problem> {
  if (type.read(text) !== undefined) return;
  const remedy = didYouMean(type.guess?.(text)) ?? `It must be ${type.expected}.`;
  yield error({ id, word }, `${id}: ${quote(text)} is not a valid ${word}.`, remedy);
}
