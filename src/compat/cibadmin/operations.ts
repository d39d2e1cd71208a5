// What cibadmin's commands do to the tree. Whether the result makes sense is judged afterwards, as a whole.
import { quote } from "../../cib/problem.ts";
import { addScores, parseScore } from "../../cib/values.ts";
import { newElement, setAttribute, type Spot, spotsWithin, substitute } from "../../formats/xml/document.ts";
import { type Element, tagOf } from "../../formats/xml/tree.ts";
import { usage } from "../flags.ts";
import { incrementIn } from "../values.ts";
import { callFailed } from "./failures.ts";
import { requireFound, type Target } from "./targets.ts";

const COUNTERS = ["admin_epoch", "epoch", "num_updates"];

function emptyConfigurationElement(): Element {
  const sections = ["crm_config", "nodes", "resources", "constraints"].map((name) => newElement(name));
  return newElement("configuration", {}, sections);
}

export function create(root: Element, target: Target, input: Element): void {
  const [{ element: home }] = requireFound(target, root, true);
  // Without a section to put it in, the input must itself say where it goes.
  if (home === root) {
    modify(root, target, input, false);
    return;
  }
  for (const object of input.name === home.name ? input.children : [input]) {
    if (home.children.some((child) => isNamedBy(object, child))) {
      throw callFailed("exists", `${describe(object)} exists already. Change it with --modify or --replace.`);
    }
    home.children.push(object);
  }
}

export function modify(root: Element, target: Target, input: Element, mayCreate: boolean): void {
  const [home] = requireFound(target, root, mayCreate || target.name === tagOf(input));
  const found = spotsWithin(home).find(
    ({ element }) => element.name === input.name && element.attributes.id === input.attributes.id,
  );
  if (found) merge(found.element, input);
  else if (mayCreate) home.element.children.push(input);
  else throw absent(input, home);
}

function merge(top: Element, topUpdate: Element): void {
  const pending = [[top, topUpdate] as const];
  for (const [element, update] of pending) {
    for (const [name, value = ""] of Object.entries(update.attributes)) {
      setAttribute(element, name, expanded(name, value, element.attributes[name]));
    }
    for (const part of update.children) {
      let child = element.children.find((each) => isNamedBy(part, each));
      if (!child) element.children.push((child = newElement(part.name)));
      pending.push([child, part]);
    }
  }
}

/** `score="score++"` and `score="score+=5"` add to what is there. */
function expanded(name: string, value: string, old = ""): string {
  const amount = value.startsWith(name) ? incrementIn(`value${value.slice(name.length)}`) : undefined;
  if (amount === undefined) return value;
  return String(COUNTERS.includes(name) ? Number(old) + amount : addScores(parseScore(old) ?? 0, amount));
}

export function replace(root: Element, target: Target, input: Element, mayGoBack: boolean): void {
  const [home] = requireFound(target, root, true);
  if (home.element === root && input.name === "cib") {
    replaceWhole(root, input, mayGoBack);
    return;
  }
  if (target.isXpath) {
    substitute(home, input);
    return;
  }
  // Of a whole CIB, only the part in the scope counts.
  const part = input.name === "cib" ? requireFound(target, input)[0].element : input;
  const found = spotsWithin(home).find(({ element }) => isNamedBy(part, element));
  if (!found) throw absent(part, home);
  substitute(found, part);
}

function replaceWhole(root: Element, input: Element, mayGoBack: boolean): void {
  if (!mayGoBack && compareEpochs(input, root) < 0) {
    throw callFailed(
      "old",
      `The input is version ${versionOf(input).join(".")}, and the CIB has since become ${versionOf(root).join(".")}. ` +
        "Query it again, or add --scope configuration to replace it all the same.",
    );
  }
  for (const name of Object.keys(root.attributes)) setAttribute(root, name, undefined);
  Object.assign(root.attributes, input.attributes);
  root.children.splice(0, Infinity, ...input.children);
}

export function versionOf({ attributes }: Element): number[] {
  return COUNTERS.map((name) => Number(attributes[name] ?? 0));
}

/** Negative if the left one is older. */
export function compareEpochs(left: Element, right: Element): number {
  const others = versionOf(right);
  const differences = versionOf(left).map((count, index) => count - (others[index] ?? 0));
  return differences.find((difference) => difference !== 0) ?? 0;
}

/** What is not there counts as deleted. */
export function remove(root: Element, target: Target, input: Element, all: boolean): void {
  const found = target.find(root);
  const [home] = found;
  if (home === undefined) return;
  if (target.isXpath) {
    if (home.element === root) throw usage("The <cib> itself cannot be deleted. Use --erase.");
    for (const spot of all ? found : [home]) substitute(spot);
    return;
  }
  for (const pattern of input.name === home.element.name ? input.children : [input]) {
    const wanted = Object.entries(pattern.attributes);
    const matches = spotsWithin(home).filter(
      ({ element }) =>
        element.name === pattern.name && wanted.every(([name, value]) => element.attributes[name] === value),
    );
    for (const spot of matches.slice(0, 1)) substitute(spot);
  }
}

export function erase(root: Element): void {
  root.children.splice(0, Infinity, emptyConfigurationElement(), newElement("status"));
}

export function raiseEpoch(root: Element): void {
  setAttribute(root, "epoch", String(Number(root.attributes.epoch ?? 0) + 1));
}

/** Without an id, it names any element of its kind. */
function isNamedBy({ name, attributes: { id } }: Element, element: Element): boolean {
  return element.name === name && (id === undefined || element.attributes.id === id);
}

function describe(element: Element): string {
  const { id } = element.attributes;
  return `${tagOf(element)}${id === undefined ? "" : ` ${quote(id)}`}`;
}

function absent(input: Element, home: Spot): Error {
  return callFailed("absent", `${describe(home.element)} holds no ${describe(input)}.`);
}
