// The values in the configuration that windows turn on, and put back.
import { valuesOf } from "../../cib/attributes.ts";
import type { AttributeSet, Configuration } from "../../cib/configuration.ts";
import { setMeta, setNodeAttribute } from "../../cib/edits.ts";
import { findConsumer } from "../../cib/inventory/consumers.ts";
import { findResource, referentsOf } from "../../cib/resources.ts";
import { treeOf } from "../../cib/tree.ts";
import { parseBoolean } from "../../cib/values.ts";
import type { Loan, Purpose, Switch } from "../../cluster/windows.ts";

export function switchesFor(configuration: Configuration, { action, node, resource = "" }: Purpose): Switch[] {
  if (node !== undefined) return [{ of: "node", id: node, name: action === "drain" ? "cordoned" : "maintenance" }];
  const ids = referentsOf(configuration, resource).flatMap((id) => {
    const top = findResource(configuration, id);
    const members = top ? treeOf(top).slice(1) : [];
    // A member's own value would outrank the one that it inherits.
    const dissenters = members.filter(({ resource: { meta } }) => valuesOf(meta).has("maintenance"));
    return [id, ...dissenters.map((member) => member.resource.id)];
  });
  return [...new Set(ids)].map((id) => ({ of: "resource", id, name: "maintenance" }));
}

export function keyOf({ of, id, name }: Switch): string {
  return `${of} ${id} ${name}`;
}

export function isOn(configuration: Configuration, which: Switch): boolean {
  return parseBoolean(valueOf(configuration, which) ?? "") === true;
}

export function loanOf(configuration: Configuration, which: Switch): Loan {
  return { ...which, before: valueOf(configuration, which) };
}

/** Why it cannot be turned on and put back as it was. */
export function obstacleTo(configuration: Configuration, which: Switch): string | undefined {
  const sets = setsOf(configuration, which);
  if (!sets) return `${which.id} does not exist yet.`;
  const isRuled = sets.some(({ rule, values }) => rule && Object.hasOwn(values, which.name));
  return isRuled ? `A rule sets ${which.name} for ${which.id}, so the window leaves it alone.` : undefined;
}

export function withSwitch(configuration: Configuration, which: Switch, value: string | undefined): Configuration {
  return (which.of === "node" ? setNodeAttribute : setMeta)(configuration, which.id, which.name, value);
}

function valueOf(configuration: Configuration, which: Switch): string | undefined {
  return valuesOf(setsOf(configuration, which) ?? []).get(which.name);
}

function setsOf(configuration: Configuration, { of, id }: Switch): readonly AttributeSet[] | undefined {
  if (of === "node") return configuration.nodes.find(({ name }) => name === id)?.attributes ?? [];
  const pod = findConsumer(configuration, id)?.pod;
  return pod ? [{ values: pod.meta ?? {} }] : findResource(configuration, id)?.meta;
}
