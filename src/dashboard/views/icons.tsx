import type { VNode } from "preact";
import type { State, Tone } from "../model/state.ts";

const DISC = "M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1Z";
const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2Z";

/** A filled shape with a mark cut out of it, or a line. */
const SHAPES: Record<Tone, { readonly fill?: string; readonly mark?: string; readonly line?: string }> = {
  good: { fill: DISC, mark: "m5 8.2 2 2 4-4.3" },
  lead: { fill: "m8 .6 2.3 4.7 5.2.8-3.8 3.6.9 5.2L8 12.5l-4.6 2.4.9-5.2L.5 6.1l5.2-.8Z" },
  follow: { fill: "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5Z", line: RING },
  busy: { line: "M8 2a6 6 0 1 1-6 6" },
  idle: {
    fill: "M4.5 3h7A1.5 1.5 0 0 1 13 4.5v7a1.5 1.5 0 0 1-1.5 1.5h-7A1.5 1.5 0 0 1 3 11.5v-7A1.5 1.5 0 0 1 4.5 3Z",
  },
  held: { fill: DISC, mark: "M6.3 5.5v5m3.4-5v5" },
  warn: {
    fill: "M6.9 1.9a1.3 1.3 0 0 1 2.2 0l6.3 10.9a1.3 1.3 0 0 1-1.1 1.9H1.7a1.3 1.3 0 0 1-1.1-1.9Z",
    mark: "M8 5.8v3.4M8 11.9v.1",
  },
  unknown: { fill: DISC, mark: "M6.2 6.2C6.4 4 9.9 4 9.9 6.2 9.9 7.6 8 7.6 8 9m0 2.5v.1" },
  bad: { fill: "M5 1h6l4 4v6l-4 4H5l-4-4V5Z", mark: "m5.7 5.7 4.6 4.6m0-4.6-4.6 4.6" },
};

export function ToneIcon({ tone, x, y }: { tone: Tone; x?: number; y?: number }): VNode {
  const { fill, mark, line } = SHAPES[tone];
  return (
    <svg class={`icon tone-${tone}`} viewBox="0 0 16 16" width="14" height="14" x={x} y={y} aria-hidden="true">
      {fill && <path class="fill" d={fill} />}
      {mark && <path class="mark" d={mark} />}
      {line && <path d={line} />}
    </svg>
  );
}

export function Badge({ state }: { state: State }): VNode {
  return (
    <span class={`badge tone-${state.tone}`}>
      <ToneIcon tone={state.tone} />
      <span class="label">{state.label}</span>
    </span>
  );
}

const SYMBOLS = {
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Zm3.4 7.9L14 14",
  close: "m4 4 8 8m0-8-8 8",
  previous: "m10 3.5-4.5 4.5 4.5 4.5",
  next: "m6 3.5 4.5 4.5L6 12.5",
};

export function Icon({ name }: { name: keyof typeof SYMBOLS }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" width="14" height="14" aria-hidden="true">
      <path d={SYMBOLS[name]} />
    </svg>
  );
}

/** Drawn in place, so that it is there while the server is not. */
export function Logo(): VNode {
  return (
    <svg class="icon" viewBox="0 0 32 32" width="24" height="24" aria-hidden="true">
      <rect width="32" height="32" rx="8" fill="#2b5bd7" stroke="none" />
      <path d="M5 17h5.5l3-8.5 5 15 3-6.5H27" stroke="#fff" stroke-width="2.6" />
    </svg>
  );
}
