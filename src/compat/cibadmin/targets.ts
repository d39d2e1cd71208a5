// Which part of the CIB a call is about: `--scope` or `--xpath`.
import { didYouMean, quote } from "../../cib/problem.ts";
import { closest } from "../../cib/suggest.ts";
import { newElement, type Spot, spotsWithin } from "../../formats/xml/document.ts";
import { SECTIONS } from "../../formats/xml/grammar.ts";
import type { Element } from "../../formats/xml/tree.ts";
import { usage } from "../flags.ts";
import { callFailed } from "./failures.ts";

export interface Target {
  /** For messages. */
  readonly name: string;
  readonly isXpath: boolean;
  readonly mayReachStatus: boolean;
  /** With `create`, a section that is missing is added. */
  readonly find: (root: Element, create?: boolean) => Spot[];
}

const PATHS = new Map<string, readonly string[]>([
  ...["cib", "all"].map((name) => [name, []] as const),
  ...["configuration", "status"].map((name) => [name, [name]] as const),
  ...[...SECTIONS, "acls", "alerts"].map((name) => [name, ["configuration", name]] as const),
  ["tickets", ["status", "tickets"]],
]);

export function scopeTarget(scope = "cib"): Target {
  const path = PATHS.get(scope) ?? PATHS.get(`${scope}s`);
  if (path === undefined) {
    const scopes = [...PATHS.keys()];
    throw usage(
      `There is no scope ${quote(scope)}. ${didYouMean(closest(scope, scopes)) ?? `Use ${scopes.join(", ")}.`}`,
    );
  }
  return {
    name: `<${path.at(-1) ?? "cib"}>`,
    isXpath: false,
    mayReachStatus: path[0] !== "configuration",
    find(root, create) {
      let spot: Spot = { element: root };
      for (const step of path) {
        let element = spot.element.children.find(({ name }) => name === step);
        if (!element && create) spot.element.children.push((element = newElement(step)));
        if (!element) return [];
        spot = { element, parent: spot };
      }
      return [spot];
    },
  };
}

export async function xpathTarget(expression: string): Promise<Target> {
  const { select } = await import("../../formats/xml/xpath.ts");
  return {
    name: `match for ${quote(expression)}`,
    isXpath: true,
    mayReachStatus: true,
    find(root) {
      const matches = select(root, expression);
      if (!matches) throw callFailed("absent", `${quote(expression)} is not an XPath that selects elements.`);
      const chosen = new Set(matches);
      return spotsWithin({ element: root }).filter(({ element }) => chosen.has(element));
    },
  };
}

export function requireFound(target: Target, root: Element, create = false): [Spot, ...Spot[]] {
  const [first, ...others] = target.find(root, create);
  if (first === undefined) throw callFailed("absent", `The CIB has no ${target.name}.`);
  return [first, ...others];
}
