// A pod's environment, and the `$(NAME)` references to it.
import { LIMITS } from "../limits.ts";
import { labelOf } from "./selectors.ts";
import type { Pod } from "./workload-schema.ts";

export type Environment = ReadonlyMap<string, string>;

/** A value may refer to the variables before it. Of two with one name, the later counts. */
export function environmentOf(pod: Pod): Environment {
  const environment = new Map<string, string>();
  let length = 0;
  for (const variable of pod.spec.container.env) {
    const value = "value" in variable ? expand(variable.value, environment) : fieldOf(pod, variable.field);
    environment.set(variable.name, value ?? "");
    // References can double a value at each step. What is too large is cut short here, and refused by validation.
    if ((length += value?.length ?? 0) > LIMITS.valueBytes) break;
  }
  return environment;
}

/** As Kubernetes does it: `$$` is one `$`, and a reference to no variable stays as it is. */
export function expand(text: string, environment: Environment): string {
  return substitute(text, /\$\$|\$\(([^)]{1,255})\)/g, environment);
}

/** For text that may be meant for a shell, whose `$$` and `$(command $(NAME))` must stay its own. */
export function expandNames(text: string, environment: Environment): string {
  return substitute(text, /\$\(([\w.-]{1,255})\)/g, environment);
}

function substitute(text: string, pattern: RegExp, environment: Environment): string {
  let length = 0;
  return text.replace(pattern, (reference, name: unknown) => {
    if (typeof name !== "string") return "$";
    const value = length > LIMITS.valueBytes ? undefined : environment.get(name);
    length += value?.length ?? 0;
    return value ?? reference;
  });
}

const FIELDS = new Map<string, (pod: Pod) => string | undefined>([
  ["metadata.name", ({ name }) => name],
  ["metadata.namespace", ({ namespace }) => namespace],
  ["metadata.uid", ({ uid }) => uid],
  // Only the agent knows where it runs, and it fills this in.
  ["spec.nodeName", () => "$(spec.nodeName)"],
]);
const ENTRY_FIELD = /^metadata\.(labels|annotations)\['(.+)'\]$/;

/** Whether a variable can take its value from there. A pod's address, for one, is not known beforehand. */
export function isKnownField(field: string): boolean {
  return FIELDS.has(field) || ENTRY_FIELD.test(field);
}

function fieldOf(pod: Pod, field: string): string | undefined {
  const [, list, key] = ENTRY_FIELD.exec(field) ?? [];
  return key === undefined ? FIELDS.get(field)?.(pod) : labelOf(list === "labels" ? pod.labels : pod.annotations, key);
}
