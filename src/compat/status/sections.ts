// The sections that `--include` and `--exclude` name.
import { usage } from "../flags.ts";

export const SUMMARY = ["stack", "dc", "times", "counts", "maint-mode"] as const;
const FENCING = ["fencing-failed", "fencing-pending", "fencing-succeeded"] as const;
const OTHERS = ["options", "nodes", "resources", "attributes", "failcounts", "operations", "failures"] as const;
const ALL = [...SUMMARY, ...FENCING, ...OTHERS, "tickets", "bans"] as const;

export type Section = (typeof ALL)[number];

const IN_TEXT: readonly Section[] = [...SUMMARY, "nodes", "resources", "failures", "fencing-failed", "fencing-pending"];

/** A list such as `none,nodes`, and whether it is included. */
export type Choice = readonly [list: string, included: boolean];

/** Applies the choices from left to right. `bans:PREFIX` also gives the prefix. */
export function chooseSections(
  isXml: boolean,
  choices: readonly Choice[],
): { sections: Set<Section>; banPrefix: string | undefined } {
  const usual = isXml ? ALL : IN_TEXT;
  const all = ALL.filter((section) => isXml || section !== "options");
  const groups = new Map<string, readonly Section[]>([
    ...ALL.map((section) => [section, [section]] as const),
    ...Object.entries({ all, none: ALL, default: usual, defaults: usual, summary: SUMMARY, fencing: FENCING }),
  ]);
  const sections = new Set(usual);
  let banPrefix: string | undefined;
  for (const [list, included] of choices) {
    for (const word of list.split(",").filter(Boolean)) {
      const [, prefix] = /^bans:(.*)$/s.exec(word) ?? [];
      const named = groups.get(prefix === undefined ? word : "bans");
      if (!named) {
        const known = [...groups.keys()].filter((name) => name !== "defaults").sort();
        throw usage(
          `--${included ? "include" : "exclude"} options: ${known.join(", ").replace("bans", "$&[:PREFIX]")}`,
        );
      }
      banPrefix = prefix ?? banPrefix;
      for (const section of named) {
        if (included === (word !== "none")) sections.add(section);
        else sections.delete(section);
      }
    }
  }
  return { sections, banPrefix };
}
