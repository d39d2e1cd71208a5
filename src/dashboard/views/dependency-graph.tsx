import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Graph, ResourceStatus } from "../../web/schemas.ts";
import { useQuery } from "../live/use-query.ts";
import { BOX, draw, type Arrow, type Box } from "../model/drawing.ts";
import { stateOfResource } from "../model/state.ts";
import { clauses, counted } from "../model/words.ts";
import { useCluster } from "./context.ts";
import { ToneIcon } from "./icons.tsx";
import { Notice } from "./parts.tsx";

export function DependencyGraph({ id }: { id: string }): VNode {
  const { api, status, loss } = useCluster();
  const { answer, error } = useQuery<Graph>(
    api,
    `resources/${encodeURIComponent(id)}/graph`,
    !loss && `${status.version}`,
  );
  const drawing = useMemo(() => answer && draw(answer), [answer]);
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const own = drawing?.boxes[0];
    const element = frame.current;
    if (own) element?.scrollTo(own.x - element.clientWidth / 2, own.y - element.clientHeight / 2);
  }, [drawing === undefined]);

  if (error && !loss) return <Notice tone="warn">{error.message}</Notice>;
  if (!drawing) return <p class="dim">{loss ? "The cluster cannot be asked." : "Asking the cluster…"}</p>;
  const { width, height, arrows, boxes } = drawing;
  if (arrows.length === 0) return <p class="dim">It depends on nothing, and nothing depends on it.</p>;
  const resources = new Map(status.resources.map((resource) => [resource.id, resource]));
  return (
    <>
      <div class="graph" ref={frame}>
        <svg width={width} height={height} role="group" aria-label={`Dependencies of ${id}`}>
          <marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0 0 8 4 0 8Z" />
          </marker>
          {arrows.map(({ from, to, path, label, x, y }) => (
            <g key={`${from} ${to}`} class="arrow" aria-hidden="true">
              <path d={path} marker-end="url(#head)" />
              <text x={x} y={y}>
                {label}
              </text>
            </g>
          ))}
          {boxes.map((box) => (
            <ResourceBox key={box.id} box={box} arrows={arrows} resource={resources.get(box.id)} subject={id} />
          ))}
        </svg>
      </div>
      <p class="hint">
        An arrow leads to what depends on its source.
        {answer?.truncated && ` Only the nearest ${counted(boxes.length, "resource")} are shown.`}
      </p>
    </>
  );
}

interface BoxProps {
  readonly box: Box;
  readonly arrows: readonly Arrow[];
  readonly resource: ResourceStatus | undefined;
  readonly subject: string;
}

function ResourceBox({ box: { id, name, x, y }, arrows, resource, subject }: BoxProps): VNode {
  const { inspect } = useCluster();
  const { label, tone } = resource ? stateOfResource(resource) : ({ label: "Not in use", tone: "idle" } as const);
  const [place, ...others] = new Set(resource?.instances.map(({ node }) => node));
  const where = others.length > 0 ? counted(others.length + 1, "node") : place;
  const state = where === undefined ? label : `${label} on ${where}`;
  const needs = arrows.filter(({ to }) => to === id).map(({ from, label }) => `depends on ${from} (${label})`);
  const isSubject = [id, resource?.group, resource?.clone].includes(subject);
  const open = (): void => inspect({ type: "resource", id });
  return (
    <g
      class={isSubject ? "box subject" : "box"}
      transform={`translate(${x - BOX.width / 2} ${y - BOX.height / 2})`}
      role="link"
      tabindex={0}
      onClick={open}
      onKeyDown={({ key }) => key === "Enter" && open()}
    >
      <title>{clauses(id, state, ...needs)}</title>
      <rect {...BOX} rx="7" />
      <svg width={BOX.width - 6} height={BOX.height}>
        <ToneIcon tone={tone} x={10} y={9} />
        <text x="30" y="20">
          {name}
        </text>
        <text x="30" y="36" class="dim">
          {state}
        </text>
      </svg>
    </g>
  );
}
