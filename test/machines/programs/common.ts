import type { Configuration } from "../../../src/cib/configuration.ts";

export const RECORD = "/run/lab/record";
export const PORT = 7;

export function editsOf({ nodes }: Configuration, node: string): string {
  const sets = nodes.find(({ name }) => name === node)?.attributes ?? [];
  return sets.map(({ values }) => values.edits).find(Boolean) ?? "";
}
