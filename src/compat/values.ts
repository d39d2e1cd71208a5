import { addScores, parseScore } from "../cib/values.ts";
import { TOOL_EXIT_CODES, ToolError } from "./tool.ts";

export const SCOPES = ["crm_config", "rsc_defaults", "op_defaults", "nodes", "status"] as const;
export type Scope = (typeof SCOPES)[number];

/** An attribute, with its own id and that of its set. */
export interface Pair {
  readonly id: string;
  readonly name: string;
  readonly value: string;
  readonly set: string;
}

/** `value++` and `value+=N`, with that very word, add to the value that is there. */
export function incrementIn(value: string): number | undefined {
  if (value === "value++") return 1;
  return value.startsWith("value+=") ? parseScore(value.slice("value+=".length)) : undefined;
}

export function valueAfter(old: string | undefined, typed: string): string {
  const amount = incrementIn(typed);
  return amount === undefined ? typed : String(addScores(parseScore(old ?? "") ?? 0, amount));
}

export function onlyOne<Found extends Pick<Pair, "name" | "set">>([first, ...others]: readonly Found[]):
  Found | undefined {
  if (!first || others.length === 0) return first;
  const sets = [first, ...others].map(({ set }) => set).join(", ");
  throw new ToolError(
    TOOL_EXIT_CODES.multiple,
    `Multiple attributes match name=${first.name}, in ${sets}. Choose with --set-name.`,
  );
}
