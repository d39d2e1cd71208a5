import { parseScore } from "../cib/values.ts";

/** `value++` and `value+=N`, with that very word, add to the value that is there. */
export function incrementIn(value: string): number | undefined {
  if (value === "value++") return 1;
  return value.startsWith("value+=") ? parseScore(value.slice("value+=".length)) : undefined;
}
