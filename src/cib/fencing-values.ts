// The kinds of value that only a fence device's parameters take.
import { choice, count, type ValueType } from "./value-types.ts";
import { INFINITY } from "./values.ts";

export const hostCheck = choice(["static-list", "dynamic-list", "status", "none"]);

export const hostMap: ValueType<ReadonlyMap<string, string>> = {
  expected: "pairs of node and plug, such as node1:1;node2:2",
  read: parsePairs,
};

export const actionLimit: ValueType<number> = {
  expected: "a whole number from 1 up, or -1 for no limit",
  read: (text) => (text.trim() === "-1" ? INFINITY : count(1).read(text)),
};

/** One duration for all nodes, or one for each. */
export function byNode(type: ValueType<number>): ValueType<number | ReadonlyMap<string, number>> {
  const readEach = (text: string): Map<string, number> | undefined => {
    const values = new Map<string, number>();
    for (const [node, own] of parsePairs(text) ?? []) {
      const value = type.read(own);
      if (value === undefined) return undefined;
      values.set(node, value);
    }
    return values.size > 0 ? values : undefined;
  };
  return {
    ...type,
    expected: `${type.expected}, or one for each node, such as node1:5s;node2:0`,
    read: (text) => type.read(text) ?? readEach(text),
  };
}

function parsePairs(text: string): Map<string, string> | undefined {
  const values = new Map<string, string>();
  // A backslash keeps a blank or a semicolon within a value.
  for (const [pair] of text.matchAll(/(?:\\.|[^\s;\\])+/g)) {
    const [, node, value] = /^([^:=]+)[:=](.+)$/.exec(pair) ?? [];
    if (node === undefined || value === undefined) return undefined;
    values.set(node, value.replace(/\\(.)/g, "$1"));
  }
  return values;
}
