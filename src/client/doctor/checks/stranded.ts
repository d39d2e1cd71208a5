// What is meant to run and will not, with the cluster at rest.
import { chainFrom, linkTo, reasonAt } from "../../../scheduler/explain-chain.ts";
import { shortReason } from "../../../scheduler/explain.ts";
import { groupBy } from "../../../scheduler/group-by.ts";
import type { Reason } from "../../../scheduler/reasons.ts";
import type { Schedule } from "../../../scheduler/schedule.ts";
import type { Instance } from "../../../scheduler/state.ts";
import { settle } from "../../simulation/forecast.ts";
import { type Facts, nameSome, type Verdicts } from "../facts.ts";

/** These stand for long, and on purpose. `stop-all-resources` is rather a switch that gets forgotten. */
const DELIBERATE: readonly (Reason["kind"] | undefined)[] = ["target-role", "no-ticket", "clone-max", "removed"];

export function* strandedResources({ scene }: Facts): Verdicts {
  const { plan } = settle(scene);
  const subjects = [...groupBy(plan.cluster.instances, ({ resource }) => resource?.primitive.id)].flatMap(
    ([id, copies]) =>
      id !== undefined && copies.every(({ downCause }) => downCause) && copies.some((copy) => isUnmeant(plan, copy))
        ? id
        : [],
  );
  const [first] = subjects;
  if (first === undefined) return;
  yield {
    severity: "warning",
    subjects,
    message: `Meant to run, and not running: ${nameSome(subjects)} (${first}: ${shortReason(plan, first) ?? "it has nowhere to go"}).`,
    advice: `"systole explain ${first}" shows what would change that.`,
    commands: [],
  };
}

/** What waits for a resource that was stopped on purpose is down on purpose too. */
function isUnmeant(plan: Schedule, instance: Instance): boolean {
  const { root } = chainFrom(plan, linkTo(instance, "trouble"));
  return instance.hold === undefined && !DELIBERATE.includes(reasonAt(plan, root)?.kind);
}
