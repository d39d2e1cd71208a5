// Holds primitives against their agents' meta-data, as far as this machine has those agents.
import { checkAgainstMetadata } from "../cib/agent-checks.ts";
import { isLinuxHaPlugIn } from "../cib/agent-classes.ts";
import type { Agent, Configuration, Primitive } from "../cib/configuration.ts";
import { blueprintsOf } from "../cib/inventory/blueprints.ts";
import { inventoryOf } from "../cib/inventory/lookup.ts";
import { AGENT_ANNOTATION, podPrimitive } from "../cib/inventory/lower-pod.ts";
import { PARAMETER_ANNOTATION } from "../cib/inventory/pod-parameters.ts";
import type { AgentMetadata } from "../cib/metadata.ts";
import { didYouMean, formatProblem, type Problem, type Subject, warning } from "../cib/problem.ts";
import { agentName, type NestedPrimitive, primitivesOf } from "../cib/resources.ts";
import { closest } from "../cib/suggest.ts";
import { findAgent, installedAgents, mayCallOut, readMetadata } from "../runtime/catalog.ts";
import { unusableFile } from "../runtime/search-path.ts";

const AGENTS_AT_ONCE = 8;

/** What an agent says about itself, or why that is not known. */
type Finding = AgentMetadata | "missing" | "silent" | "not-asked";

/** Asks each agent at most once, however often an edit is redone. */
export class AgentChecker {
  readonly #findings = new Map<string, Finding>();
  readonly #installedByClass = new Map<string, readonly Agent[]>();

  /** The problems that `primitives` have, and that their namesakes in `before` did not have. */
  async check(primitives: readonly NestedPrimitive[], before: Configuration): Promise<Problem[]> {
    const earlier = new Map(primitivesOf(before).map((nested) => [nested.primitive.id, nested]));
    const changed = primitives.filter(
      (nested) => fingerprint(nested) !== fingerprint(earlier.get(nested.primitive.id)),
    );
    await this.#ask(changed.map(({ primitive }) => primitive.agent));
    const reported = new Set<string>();
    return changed.flatMap(({ primitive, parents }) => {
      const name = agentName(primitive.agent);
      const finding = this.#findings.get(name) ?? "not-asked";
      const namesake = earlier.get(primitive.id);
      const old = namesake && agentName(namesake.primitive.agent) === name ? namesake : undefined;
      if (typeof finding !== "string") {
        const known = new Set(old && checkAgainstMetadata(old.primitive, old.parents, finding).map(formatProblem));
        return checkAgainstMetadata(primitive, parents, finding).filter((found) => !known.has(formatProblem(found)));
      }
      if (finding === "not-asked" || isLinuxHaPlugIn(primitive.agent) || old || reported.has(name)) return [];
      reported.add(name);
      const subject = { id: primitive.id, word: primitive.agent.type };
      return finding === "missing"
        ? warning(subject, `The agent ${name} is not installed on this machine.`, this.#adviceFor(primitive.agent))
        : warning(subject, `The agent ${name} gave no meta-data, so its parameters were not checked.`);
    });
  }

  /** The same for the agents that pods name. It only warns, as a pod is bound and placed whether or not it can start. */
  async checkPods(after: Configuration, before: Configuration): Promise<Problem[]> {
    const resources = annotatedPods(after);
    if (resources.length === 0) return [];
    const earlier = { ...before, resources: annotatedPods(before) };
    const nested = resources.map((primitive) => ({ primitive, parents: [] }));
    return (await this.check(nested, earlier)).map(({ subject, remedy, ...problem }) => ({
      ...problem,
      severity: "warning",
      subject: subject && { id: subject.id, word: wordInManifest(subject, resources) },
      remedy: remedy?.replace(/^Add "params (.*)=VALUE"/, `Add the annotation "${PARAMETER_ANNOTATION}$1"`),
    }));
  }

  async #ask(agents: readonly Agent[]): Promise<void> {
    const queue = new Map(agents.map((agent) => [agentName(agent), agent])).entries();
    const work = async (): Promise<void> => {
      for (const [name, agent] of queue) if (!this.#findings.has(name)) this.#findings.set(name, await inquire(agent));
    };
    await Promise.all(Array.from({ length: AGENTS_AT_ONCE }, work));
  }

  /** A forgotten chmod, a slip in the name, or else the same type from another provider. */
  #adviceFor(agent: Agent): string {
    const unusable = unusableFile(agent, process.env);
    if (unusable !== undefined) return `Make ${unusable} an executable file.`;
    const installed = this.#installedByClass.get(agent.class) ?? installedAgents(agent);
    this.#installedByClass.set(agent.class, installed);
    const namesake = installed.find(({ type }) => type === agent.type);
    const guess = closest(agentName(agent), installed.map(agentName)) ?? (namesake && agentName(namesake));
    return didYouMean(guess) ?? "Only nodes that have it can run its resources.";
  }
}

/** Each has its manifest's subject for an id, and only the parameters that its author wrote. */
function annotatedPods(configuration: Configuration): Primitive[] {
  return blueprintsOf(configuration).flatMap(({ id, pod }) => {
    if (!Object.hasOwn(pod.annotations, AGENT_ANNOTATION)) return [];
    const primitive = podPrimitive(inventoryOf(configuration), pod);
    const all = primitive.parameters[0]?.values ?? {};
    const written = Object.entries(all).filter(([name]) => Object.hasOwn(pod.annotations, PARAMETER_ANNOTATION + name));
    const agent = agentName(primitive.agent);
    const values = {
      ...(agent === "ocf:systole:pod" && { image: pod.spec.container.image }),
      ...(agent === "ocf:systole:process" && { command: all.pod_command ?? all.pod_args ?? "" }),
      ...Object.fromEntries(written),
    };
    return { ...primitive, id, parameters: [{ values }] };
  });
}

function wordInManifest({ id, word }: Subject, pods: readonly Primitive[]): string {
  const isAgent = word === undefined || pods.some((pod) => pod.id === id && pod.agent.type === word);
  return isAgent ? AGENT_ANNOTATION : PARAMETER_ANNOTATION + word;
}

/** All that the checks look at. */
function fingerprint(nested: NestedPrimitive | undefined): string | undefined {
  if (!nested) return undefined;
  const sets = [nested.primitive, ...nested.parents].flatMap(({ parameters }) => parameters);
  return JSON.stringify([agentName(nested.primitive.agent), sets]);
}

async function inquire(agent: Agent): Promise<Finding> {
  if (findAgent(agent) === undefined) return "missing";
  if (mayCallOut(agent)) return "not-asked";
  return (await readMetadata(agent)) ?? "silent";
}
