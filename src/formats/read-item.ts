import { readConfiguration } from "../cib/shape.ts";
import type { ItemReader } from "./item-json.ts";

/** Fills in the defaults. Of several mistakes it gives the first. */
export const readItem: ItemReader = (section, fields) => {
  const result = readConfiguration({ inventory: { [section]: [fields] } });
  const item = "configuration" in result ? result.configuration.inventory?.[section][0] : undefined;
  if (item) return { item };
  const { cause = "", remedy } = ("problems" in result ? result.problems[0] : undefined) ?? {};
  return { cause: cause.replace(/^inventory\.\w+\[0\](\.?)/, (_, dot: string) => (dot ? "" : "it")), remedy };
};
