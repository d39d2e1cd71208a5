// All about one resource or node, and what can be done to it.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { formatScore } from "../../cib/values.ts";
import { describeFailure } from "../../client/goals.ts";
import type { Action, Explanations, History, NodeStatus, ResourceStatus } from "../../web/schemas.ts";
import { useQuery } from "../live/use-query.ts";
import { actionsOnNode, actionsOnResource, hindranceOf, VERBS } from "../model/actions.ts";
import type { Subject } from "../model/attention.ts";
import { kindOf, membersOf, withoutRoutineParts } from "../model/rows.ts";
import { stateOfNode, stateOfResource, stateOnNode, traitsOfNode } from "../model/state.ts";
import { keyOf } from "../model/timeline.ts";
import { dayOf, timeOf } from "../model/words.ts";
import { useCluster } from "./context.ts";
import { DependencyGraph } from "./dependency-graph.tsx";
import { Badge, ToneIcon } from "./icons.tsx";
import { LossNotice } from "./loss-notice.tsx";
import { Few, Modal, Notice } from "./parts.tsx";
import { Moments } from "./timeline.tsx";

export function Details({ subject, onClose }: { subject: Subject; onClose: () => void }): VNode {
  const { status, loss } = useCluster();
  const { type, id } = subject;
  const node = type === "node" ? status.nodes.find(({ name }) => name === id) : undefined;
  const members = type === "resource" ? membersOf(status.resources, id) : [];
  const [first] = members;
  const subtitle = node ? nodeSubtitle(node, status.controller) : first && resourceSubtitle(id, first);

  // Following a link replaces what had the focus.
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => body.current?.closest("dialog")?.querySelector("h2")?.focus(), [type, id]);

  return (
    <Modal title={id} subtitle={subtitle} class="drawer" onClose={onClose}>
      {() => (
        <div class="body" key={`${type} ${id}`} ref={body}>
          {loss && <LossNotice loss={loss} hasPicture />}
          {node && <NodeDetails node={node} />}
          {first && <ResourceDetails id={id} members={members} />}
          {node || first ? <Past id={id} /> : <p class="empty">The cluster no longer has this {type}.</p>}
        </div>
      )}
    </Modal>
  );
}

function nodeSubtitle(node: NodeStatus, controller: string | null): VNode {
  const facts = [...traitsOfNode(node, controller), node.address, node.release && `systole ${node.release}`];
  return (
    <>
      <Badge state={stateOfNode(node)} /> {facts.filter(Boolean).join(" · ")}
    </>
  );
}

function resourceSubtitle(id: string, resource: ResourceStatus): ComponentChildren {
  const { agent, group, clone, pod } = resource;
  if (id !== resource.id) return kindOf(resource, id === group ? "group" : "clone");
  const facts = [agent, pod && `pod ${pod}`, group && `in group ${group}`, clone && `in clone ${clone}`];
  return (
    <>
      <Badge state={stateOfResource(resource)} /> {facts.filter(Boolean).join(" · ")}
    </>
  );
}

function Actions({ actions }: { actions: readonly Action[] }): VNode {
  const { propose, role, loss } = useCluster();
  return (
    <div>
      <div class="actions">
        {/* Keyed by place, so that the focus stays when Standby turns into Bring online. */}
        {actions.map((action, place) => (
          <button key={place} aria-disabled={loss !== undefined} onClick={() => loss ?? propose(action)}>
            {VERBS[action.type]}…
          </button>
        ))}
      </div>
      {actions.length > 0 && <p class="hint">{hindranceOf(role, loss) ?? "Each shows its plan before it acts."}</p>}
    </div>
  );
}

function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function NodeDetails({ node }: { node: NodeStatus }): VNode {
  const { status, inspect } = useCluster();
  const { name, fenceError, unfenceError, transient = {} } = node;
  const tenants = withoutRoutineParts(status.resources).flatMap((resource) => {
    const state = stateOnNode(resource, name);
    return state ? [{ id: resource.id, state }] : [];
  });
  const attributes = Object.entries(transient).map((pair) => pair.join("="));
  return (
    <>
      <Actions actions={actionsOnNode(node)} />
      {fenceError !== undefined && <Notice tone="bad">The fence failed: {fenceError}</Notice>}
      {unfenceError !== undefined && <Notice tone="bad">Unfencing failed: {unfenceError}</Notice>}
      <Section title="Resources">
        {tenants.length === 0 && <p class="dim">Nothing runs here.</p>}
        <Few items={tenants} first={12} class="pairs">
          {({ id, state }) => (
            <li key={id}>
              <ToneIcon tone={state.tone} />
              <button class="key link" onClick={() => inspect({ type: "resource", id })}>
                {id}
              </button>
              <span class="dim">{state.label}</span>
            </li>
          )}
        </Few>
      </Section>
      {attributes.length > 0 && (
        <Section title="Attributes until reboot">
          <pre>{attributes.join("\n")}</pre>
        </Section>
      )}
    </>
  );
}

function ResourceDetails({ id, members }: { id: string; members: readonly ResourceStatus[] }): VNode {
  const failures = members.flatMap((member) => member.failures.map((failure) => ({ ...failure, id: member.id })));
  return (
    <>
      <Actions actions={actionsOnResource(id)} />
      <Section title="Why">
        <Why id={id} members={members} />
      </Section>
      {failures.length > 0 && (
        <Section title="Failures">
          <Few items={failures} first={5} class="failures">
            {(failure) => (
              <li>
                <p>{describeFailure(failure)}</p>
                <p class="dim">{`${failure.id} · ${dayOf(failure.at)} ${timeOf(failure.at)} · fail count ${formatScore(failure.count)}`}</p>
              </li>
            )}
          </Few>
        </Section>
      )}
      <Section title="Dependencies">
        <DependencyGraph id={id} />
      </Section>
    </>
  );
}

function Why({ id, members }: { id: string; members: readonly ResourceStatus[] }): VNode {
  const { api, status, loss } = useCluster();
  const occasion = !loss && JSON.stringify([status.version, status.nodes.map(({ state }) => state), members]);
  const { answer, error } = useQuery<Explanations>(api, `resources/${encodeURIComponent(id)}/explanation`, occasion);
  if (error && !loss) return <Notice tone="warn">{error.message}</Notice>;
  if (!answer) return <p class="dim">{loss ? "The cluster cannot be asked." : "Asking the cluster…"}</p>;
  return (
    <>
      {answer.explanations.map(({ resource, summary, details, remedies }) => (
        <div key={resource} class="explanation">
          <p class="title">{summary}</p>
          <Few items={details} first={8} class="causes">
            {(detail) => <li>{detail}</li>}
          </Few>
          {remedies.length > 0 && <p class="hint">To change that{remedies.length > 1 && ", any one of"}:</p>}
          {remedies.length > 0 && <pre>{remedies.join("\n")}</pre>}
        </div>
      ))}
    </>
  );
}

function Past({ id }: { id: string }): VNode {
  const { api, history, loss } = useCluster();
  const latest = history.at(-1);
  const path = `history?id=${encodeURIComponent(id)}&limit=100`;
  const { answer, error } = useQuery<History>(api, path, !loss && (latest ? keyOf(latest) : ""), 2000);
  return (
    <Section title="History">
      {error && !loss && <Notice tone="warn">{error.message}</Notice>}
      {answer && <Moments entries={answer.entries} first={8} />}
    </Section>
  );
}
