// crm_mon on a terminal: redraws whenever the cluster changes, and takes keys that show and hide sections.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../client/client.ts";
import { messageOf } from "../../system/errors.ts";
import type { Session } from "../tool.ts";
import { printOutline } from "./outline.ts";
import { SUMMARY, type Section } from "./sections.ts";
import { takeSnapshot } from "./snapshot.ts";
import { statusText } from "./text.ts";
import { View, type Display } from "./view.ts";

const ENTER = "\x1b[?1049h\x1b[?7l\x1b[?25l";
const LEAVE = "\x1b[?25h\x1b[?7h\x1b[?1049l";
const CLEAR = "\x1b[H\x1b[2J";
const QUIT_KEYS = new Set(["q", "\x03", "\x04"]);
/** A busy cluster changes far more often than anybody can read. */
const SHORTEST_PAUSE_MS = 250;

type Switch = "inactive" | "byNode" | "detail" | "brief" | "timing";

const KEYS = new Map<string, readonly [help: string, what: Switch | readonly Section[]]>([
  ["c", ["Display cluster tickets", ["tickets"]]],
  ["f", ["Display resource fail counts", ["failcounts"]]],
  ["n", ["Group resources by node", "byNode"]],
  ["o", ["Display resource operation history", ["operations"]]],
  ["r", ["Display inactive resources", "inactive"]],
  ["t", ["Display operation history with timing details", "timing"]],
  ["A", ["Display node attributes", ["attributes"]]],
  ["L", ["Display negative location constraints", ["bans"]]],
  ["D", ["Display the headers", SUMMARY]],
  ["R", ["Show more details", "detail"]],
  ["b", ["Brief output", "brief"]],
  ["m", ["Display fence history", ["fencing-succeeded"]]],
]);

function isOn(display: Display, what: Switch | readonly Section[]): boolean {
  return typeof what === "string" ? display[what] === true : what.some((section) => display.sections.has(section));
}

function afterKey(display: Display, key: string): Display {
  const [, what] = KEYS.get(key) ?? [];
  if (what === undefined) return display;
  const on = !isOn(display, what);
  if (what === "timing" && on)
    return { ...display, timing: on, sections: new Set([...display.sections, "operations"]) };
  if (typeof what === "string") return { ...display, [what]: on };
  const others = [...display.sections].filter((section) => !what.includes(section));
  return { ...display, sections: new Set(on ? [...others, ...what] : others) };
}

function helpFor(display: Display): string {
  const lines = [...KEYS].map(([key, [help, what]]) => `${isOn(display, what) ? "*" : " "} ${key}: \t${help}`);
  return [
    "Display option change mode",
    "",
    ...lines,
    "",
    "Toggle fields via field letter, type any other key to return",
  ].join("\n");
}

export async function runConsole(session: Session, initial: Display, intervalMs: number): Promise<void> {
  const cib = await session.cib();
  const { stdin, stdout } = process;
  const state = { display: initial, helping: false, done: false, wake: new AbortController() };
  const quit = (): void => onKeys("q");
  const onKeys = (keys: string): void => {
    for (const key of keys) {
      state.done ||= QUIT_KEYS.has(key);
      state.helping = key === "?" || (state.helping && KEYS.has(key));
      state.display = afterKey(state.display, key);
    }
    state.wake.abort();
  };
  const screen = async (): Promise<string> => {
    if (state.helping) return helpFor(state.display);
    const snapshot = await takeSnapshot(cib, true);
    return printOutline(statusText(new View(snapshot, state.display)));
  };

  if (stdin.isTTY) stdin.setRawMode(true).setEncoding("utf8").on("data", onKeys);
  process.on("SIGINT", quit).on("SIGTERM", quit);
  session.write(ENTER);
  if (cib.client) void onChange(cib.client, () => (state.wake.abort(), !state.done));
  try {
    while (!state.done) {
      state.wake = new AbortController();
      const text = await screen().catch((error: unknown) => `${messageOf(error)}\nRetrying...`);
      session.write(
        CLEAR +
          text
            .split("\n")
            .slice(0, stdout.rows || undefined)
            .join("\r\n"),
      );
      await sleep(intervalMs, undefined, { signal: state.wake.signal }).catch(() => undefined);
    }
  } finally {
    session.write(LEAVE);
    process.off("SIGINT", quit).off("SIGTERM", quit);
    if (stdin.isTTY) stdin.setRawMode(false).off("data", onKeys).pause();
  }
}

/** Calls back until it is told false. If the watch breaks, the interval still redraws. */
async function onChange(client: Client, changed: () => boolean): Promise<void> {
  let last = "";
  try {
    for await (const sighting of client.watch()) {
      const seen = JSON.stringify(sighting.type === "overview" ? sighting.overview : sighting.type);
      if (seen !== last && !changed()) return;
      last = seen;
      await sleep(SHORTEST_PAUSE_MS);
    }
  } catch {
    return;
  }
}
