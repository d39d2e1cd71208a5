// Whether each node has the programs that it may be asked to run.
import { agentName, type NestedPrimitive, primitivesOf, writtenResourcesOf } from "../../../cib/resources.ts";
import { INFINITY } from "../../../cib/values.ts";
import { groupBy } from "../../../scheduler/group-by.ts";
import type { ScoreSource } from "../../../scheduler/reasons.ts";
import type { Schedule } from "../../../scheduler/schedule.ts";
import { planOf } from "../../simulation/scene.ts";
import { type Concern, type FactsWith, nameSome, type Verdicts, workersOf } from "../facts.ts";

/** The bans that the operator has asked for. Any other may be gone when the node is needed. */
const LASTING_BANS: readonly ScoreSource["kind"][] = ["location", "not-discovered", "not-opted-in"];

export function* missingAgents(facts: FactsWith<"checkups">): Verdicts {
  let plan: Schedule | undefined;
  for (const [agent, users] of groupBy(primitivesOf(facts.configuration), (user) => agentName(user.primitive.agent))) {
    const nodes = workersOf(facts).filter((node) => facts.checkups.get(node)?.agents[agent] === "missing");
    if (nodes.length === 0) continue;
    if (agent.startsWith("stonith:")) {
      yield {
        severity: "error",
        subjects: users.map(({ primitive }) => primitive.id),
        message: `${agent} is not installed on ${nameSome(nodes)}. While such a node is the controller, every fence through it fails.`,
        advice: "Install it there.",
        commands: [],
      };
      continue;
    }
    const planned = (plan ??= planOf(facts.scene));
    const risks = nodes.flatMap((node) =>
      users.filter((user) => !isKeptOff(planned, user, node)).map((user) => ({ user, node })),
    );
    if (risks.length > 0) yield aboutRisks(facts, agent, risks);
  }
}

export function* missingAlertAgents({ configuration, checkups }: FactsWith<"checkups">): Verdicts {
  for (const [path, alerts] of groupBy(configuration.alerts ?? [], (alert) => alert.path)) {
    const nodes = [...checkups]
      .filter(([, { missingPrograms }]) => missingPrograms.includes(path))
      .map(([node]) => node);
    if (nodes.length === 0) continue;
    const subjects = alerts.map(({ id }) => id);
    const message = `${path} is not a program on ${nameSome(nodes)}, so ${nameSome(subjects)} will not tell of what happens there.`;
    yield { severity: "warning", subjects, message, advice: "Install it there, and make it executable.", commands: [] };
  }
}

function aboutRisks(
  { scene }: FactsWith<"checkups">,
  agent: string,
  risks: readonly { user: NestedPrimitive; node: string }[],
): Concern {
  const subjects = [...new Set(risks.map(({ user }) => user.primitive.id))];
  const nodes = [...new Set(risks.map(({ node }) => node))];
  // A pod is kept off a node by its manifest.
  const written = new Set(writtenResourcesOf(scene.configuration).map(({ resource }) => resource.id));
  const bans = risks.flatMap(({ user: { primitive, parents }, node }) => {
    const { id } = parents.at(-1) ?? primitive;
    return written.has(id) ? `systole configure location ${id}-not-on-${node} ${id} -inf: ${node}` : [];
  });
  return {
    severity: "error",
    subjects,
    message: `${agent} is not installed on ${nameSome(nodes)}, so ${nameSome(subjects)} cannot fail over to there.`,
    advice: bans.length > 0 ? "Install it there, or else keep its resources away." : "Install it there.",
    commands: [...new Set(bans)],
  };
}

function isKeptOff({ cluster }: Schedule, { primitive }: NestedPrimitive, name: string): boolean {
  return cluster
    .instancesOf(primitive.id)
    .every(({ scores }) =>
      scores.contributions.some(
        ({ node, score, source }) => node.name === name && score <= -INFINITY && LASTING_BANS.includes(source.kind),
      ),
    );
}
