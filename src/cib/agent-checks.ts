// A primitive's parameters, held against what its agent says about itself.
import type { Primitive, Resource } from "./configuration.ts";
import type { AgentMetadata, ParameterMetadata } from "./metadata.ts";
import { entriesOf } from "./option-checks.ts";
import { didYouMean, error, type Problem, quote, warning } from "./problem.ts";
import { agentName } from "./resources.ts";
import { closest } from "./suggest.ts";

/** Read by the shell library of OCF agents, and so listed by none of them. */
const COMMON_PARAMETERS = ["trace_ra", "trace_file", "trace_dir", "OCF_CHECK_LEVEL"];
/** Filled in by the cluster when it calls a fence agent. */
const SUPPLIED_TO_FENCE_AGENTS = ["action", "nodename", "plug", "port"];

export function checkAgainstMetadata(
  primitive: Primitive,
  parents: readonly Resource[],
  metadata: AgentMetadata,
): Problem[] {
  const { id } = primitive;
  const agent = agentName(primitive.agent);
  const isFenceDevice = primitive.agent.class === "stonith";
  const supplied = isFenceDevice ? SUPPLIED_TO_FENCE_AGENTS : [];
  const listed = metadata.parameters.flatMap(({ name, obsoletes }) => (obsoletes ? [name, obsoletes] : name));
  const allowed = [...listed, ...supplied, ...COMMON_PARAMETERS];
  const seeList = `Run "systole ra info ${agent}" for the list.`;

  // A group's parameters go to all of its members, so only a primitive's own must be known to its agent.
  const strangers = [...new Map(entriesOf(primitive.parameters)).keys()]
    .filter((name) => !allowed.includes(name) && !(isFenceDevice && name.startsWith("pcmk_")))
    .map((name) => ({ name, guess: closest(name, listed) }));

  // A set under a rule counts, since it may hold on the node that matters.
  const entries = entriesOf([primitive, ...parents].flatMap(({ parameters }) => parameters));
  // A slip is reported once, not a second time as the parameter that was meant.
  const given = new Set([
    ...entries.flatMap(([name, value]) => (value === "" ? [] : name)),
    ...supplied,
    ...strangers.flatMap(({ guess }) => guess ?? []),
  ]);
  // A pod brings its own command, which meta-data has no way to say.
  if (agent === "ocf:systole:process" && (given.has("pod_command") || given.has("pod_args"))) given.add("command");

  return [
    // Agents do read parameters that they fail to list, so only a likely slip is refused.
    ...strangers.map(({ name, guess }) =>
      guess === undefined
        ? warning({ id, word: name }, `${id}: ${agent} lists no parameter ${quote(name)}.`, seeList)
        : error({ id, word: name }, `${id}: ${agent} has no parameter ${quote(name)}.`, didYouMean(guess)),
    ),
    ...missingFrom(given, metadata.parameters).map(({ name }) =>
      error({ id }, `${id}: ${agent} needs the parameter ${quote(name)}.`, `Add "params ${name}=VALUE".`),
    ),
  ];
}

/** An obsolete parameter and its successor count as one. An agent's own default will do. */
function missingFrom(given: ReadonlySet<string>, parameters: readonly ParameterMetadata[]): ParameterMetadata[] {
  const obsolete = new Set(parameters.map(({ obsoletes }) => obsoletes));
  return parameters
    .filter((parameter) => parameter.required && !parameter.default && !obsolete.has(parameter.name))
    .filter(({ name, obsoletes }) => !given.has(name) && !given.has(obsoletes ?? name));
}
