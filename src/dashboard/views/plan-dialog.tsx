// What an action would do. This is the only way from the page to a change.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Action, Plan } from "../../web/schemas.ts";
import { usePlan } from "../live/use-plan.ts";
import { hindranceOf, titleOf, VERBS } from "../model/actions.ts";
import { counted } from "../model/words.ts";
import { useCluster } from "./context.ts";
import { Few, Modal, Notice } from "./parts.tsx";

export function PlanDialog({ proposed, onClose }: { proposed: Action; onClose: () => void }): VNode {
  const { api, status, role, loss } = useCluster();
  const [action, setAction] = useState(proposed);
  // Not `settled`: asking for a plan unsettles the cluster for a moment, which would ask for the next.
  const occasion = !loss && JSON.stringify([status.version, status.nodes.map(({ state }) => state)]);
  const { plan, error, isRenewed, isSending, send, retry } = usePlan(api, action, occasion);
  const hindrance = hindranceOf(role, loss);
  const mayAct = plan?.obstacles.length === 0 && hindrance === undefined && !isSending;

  return (
    <Modal
      title={titleOf(action)}
      subtitle="This is the plan. Nothing changes until you confirm it."
      class="plan"
      onClose={onClose}
    >
      {(close) => (
        <>
          <div class="body">
            {action.type === "move" && (
              <Destination node={action.node} onChange={(node) => setAction({ ...action, node })} />
            )}
            {isRenewed && (
              <Notice tone="warn">The cluster has changed meanwhile. This is the new plan: check it again.</Notice>
            )}
            {error !== undefined && <Notice tone="bad">{error}</Notice>}
            {plan && <PlanView plan={plan} />}
            {!plan && error === undefined && !loss && <Notice tone="busy">Planning…</Notice>}
          </div>
          <footer>
            <p class="hint" id="hindrance">
              {hindrance}
            </p>
            {!plan && error !== undefined && <button onClick={retry}>Plan again</button>}
            <button onClick={close}>{isSending ? "Close" : "Cancel"}</button>
            <button
              class="primary"
              aria-disabled={!mayAct}
              aria-describedby="hindrance"
              onClick={() => mayAct && void send().then((accepted) => accepted && close())}
            >
              {isSending ? "Sending…" : VERBS[action.type]}
            </button>
          </footer>
        </>
      )}
    </Modal>
  );
}

function Destination({ node = "", onChange }: { node?: string; onChange: (node: string | undefined) => void }): VNode {
  const { nodes } = useCluster().status;
  return (
    <label class="destination">
      Destination
      <select value={node} onChange={({ currentTarget: { value } }) => onChange(value === "" ? undefined : value)}>
        <option value="">Any other node</option>
        {nodes
          .filter(({ witness }) => !witness)
          .map(({ name, state }) => (
            <option key={name} value={name}>
              {state === "online" ? name : `${name} (${state})`}
            </option>
          ))}
      </select>
    </label>
  );
}

function PlanView({ plan: { obstacles, warnings, changes, steps } }: { plan: Plan }): VNode {
  return (
    <>
      {obstacles.length > 0 && (
        <Notice tone="bad">
          <strong>This cannot be done.</strong>
          <Few items={obstacles} first={5} class="sentences">
            {(obstacle) => <li>{obstacle}</li>}
          </Few>
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice tone="warn">
          <Few items={warnings} first={5} class="sentences">
            {(warning) => <li>{warning}</li>}
          </Few>
        </Notice>
      )}
      {changes.length > 0 && (
        <section>
          <h3>Changes to the configuration</h3>
          <pre>{changes.join("\n")}</pre>
        </section>
      )}
      <section>
        <h3>{steps.length > 0 ? counted(steps.length, "step") : "Steps"}</h3>
        {steps.length === 0 && <p class="dim">Nothing would be started, stopped or moved.</p>}
        <Few items={steps} first={30} class="steps">
          {({ text }) => <Step text={text} />}
        </Few>
      </section>
    </>
  );
}

/** What is done stands out from why. */
function Step({ text }: { text: string }): VNode {
  const [what, ...why] = text.split(": ");
  return (
    <li>
      <p>
        <strong>{what}</strong>
        {why.length > 0 && <span class="dim">: {why.join(": ")}</span>}
      </p>
    </li>
  );
}
