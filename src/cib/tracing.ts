// Tracing an agent: the shell library of OCF agents writes down each command of an operation that has `trace_ra=1`.
import { withoutValues, withValue } from "./attributes.ts";
import type { Configuration, Operation, Primitive } from "./configuration.ts";
import { isSame } from "./is-same.ts";
import { parentsOf } from "./resources.ts";
import { resourceSettings } from "./settings.ts";
import { changeTree } from "./tree.ts";
import { parseDurationMs } from "./values.ts";

const TRACING = new Set(["trace_ra", "trace_dir", "trace_file"]);

/** Without a name, all operations. Without an interval, all of that name. */
export interface Traced {
  readonly name?: string;
  readonly interval?: string;
}

/** `primitive` has its template merged in. An operation that is not configured is added, to carry the parameter. */
export function withTracing(
  configuration: Configuration,
  primitive: Primitive,
  traced: Traced,
  directory?: string,
): Configuration {
  const { promotable } = resourceSettings(configuration, primitive, parentsOf(configuration, primitive.id));
  const names =
    traced.name === undefined ? ["start", "stop", ...(promotable ? ["promote", "demote"] : [])] : [traced.name];
  const added = names
    .filter((name) => !primitive.operations.some((operation) => isMeant(operation, { ...traced, name })))
    .map((name): Operation => ({ name, options: impliedOptions(primitive.operations, name), parameters: [] }));
  const trace = (operation: Operation): Operation => {
    if (!isMeant(operation, traced)) return operation;
    return {
      ...operation,
      parameters: withValue(withValue(operation.parameters, "trace_ra", "1"), "trace_dir", directory),
    };
  };
  return withOperations(configuration, primitive.id, (own) => {
    // An operation of its own hides all that the template has of that name.
    const lent = primitive.operations
      .filter((operation) => !own.includes(operation) && isMeant(operation, { name: traced.name }))
      .map(({ name, options, parameters }) => ({ name, options, parameters }));
    return [...own, ...lent, ...added].map(trace);
  });
}

/** An operation that did nothing but carry the parameter goes with it. */
export function withoutTracing(configuration: Configuration, id: string, traced: Traced): Configuration {
  return withOperations(configuration, id, (own) =>
    own.flatMap((operation) => {
      if (!isMeant(operation, traced) || !operation.parameters.some(({ values }) => "trace_ra" in values))
        return operation;
      const parameters = withoutValues(operation.parameters, TRACING);
      const isImplied = isSame({ interval: "0", ...operation.options }, impliedOptions(own, operation.name));
      return parameters.length === 0 && isImplied ? [] : { ...operation, parameters };
    }),
  );
}

/** Those with which a one-off operation runs as it would if it were not configured. A probe borrows its timeout. */
function impliedOptions(operations: readonly Operation[], name: string): Operation["options"] {
  const monitors = operations.filter((each) => each.name === "monitor" && intervalMsOf(each) > 0);
  const timeout = monitors.toSorted((a, b) => intervalMsOf(a) - intervalMsOf(b))[0]?.options.timeout;
  return { interval: "0", ...(name === "monitor" && timeout !== undefined && { timeout }) };
}

export function isMeant(operation: Operation, { name, interval }: Traced): boolean {
  if (name !== undefined && operation.name !== name) return false;
  return interval === undefined || parseDurationMs(interval) === intervalMsOf(operation);
}

function intervalMsOf({ options }: Operation): number {
  return parseDurationMs(options.interval ?? "0") ?? 0;
}

function withOperations(
  configuration: Configuration,
  id: string,
  change: (own: readonly Operation[]) => Operation[],
): Configuration {
  const resources = configuration.resources.map((top) =>
    changeTree(top, (resource) =>
      resource.kind === "primitive" && resource.id === id
        ? { ...resource, operations: change(resource.operations) }
        : resource,
    ),
  );
  return { ...configuration, resources };
}
