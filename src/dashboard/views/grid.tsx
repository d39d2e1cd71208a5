// Resources by nodes. It is one stop for Tab; within it, the arrow keys move and Enter opens.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { NodeStatus } from "../../web/schemas.ts";
import { useWidth } from "../live/use-width.ts";
import { cellAfter, within, type Cell } from "../model/grid-keys.ts";
import { remarkOn, type Row } from "../model/rows.ts";
import { stateOfNode, stateOfResource, stateOnNode, traitsOfNode } from "../model/state.ts";
import { clauses } from "../model/words.ts";
import { useCluster } from "./context.ts";
import { Badge } from "./icons.tsx";

/** In pixels: what a node's column needs to show words beside its shapes, and what the other columns need. */
const WIDTHS = { node: 120, others: 480 };
const PAGE_KEYS: Record<string, number> = { PageUp: -1, PageDown: 1 };

interface GridProps {
  readonly rows: readonly Row[];
  readonly page: number;
  readonly onTurn: (by: number) => void;
}

export function Grid({ rows, page, onTurn }: GridProps): VNode {
  const { status } = useCluster();
  const { nodes } = status;
  const table = useRef<HTMLTableElement>(null);
  const frame = useRef<HTMLDivElement>(null);
  const width = useWidth(frame);
  const active = useRef<Cell>({ row: 1, column: 0 });
  const last = { row: rows.length, column: nodes.length + 2 };
  const elementAt = ({ row, column }: Cell): HTMLElement | undefined => table.current?.rows[row]?.cells[column];

  // The stop for Tab is moved by hand, so that a key press renders nothing.
  function moveStop(): void {
    table.current?.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
    elementAt(within(active.current, last))?.setAttribute("tabindex", "0");
  }

  useLayoutEffect(() => {
    frame.current?.scrollTo({ top: 0 });
  }, [page]);

  // A row that goes away, as when a page is turned, must not take the focus with it.
  const hadFocus = table.current?.contains(document.activeElement) === true;
  useLayoutEffect(() => {
    if (hadFocus && document.activeElement === document.body) elementAt(within(active.current, last))?.focus();
    onFocus();
  });

  function onFocus(): void {
    const cell = document.activeElement;
    if (cell instanceof HTMLTableCellElement && table.current?.contains(cell)) {
      active.current = { row: (cell.parentElement as HTMLTableRowElement).rowIndex, column: cell.cellIndex };
    }
    moveStop();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.metaKey) return;
    const target = cellAfter(event.key, event.ctrlKey, active.current, last);
    const pages = PAGE_KEYS[event.key];
    if (target) elementAt(target)?.focus();
    else if (pages !== undefined) onTurn(pages);
    else if (event.key === "Enter" || event.key === " ") elementAt(active.current)?.click();
    else return;
    event.preventDefault();
  }

  return (
    <div class="scroller" ref={frame}>
      <table
        ref={table}
        role="grid"
        aria-label="Resources by node"
        class={width < WIDTHS.others + nodes.length * WIDTHS.node ? "grid compact" : "grid"}
        onFocusIn={onFocus}
        onKeyDown={onKeyDown}
      >
        <thead>
          <tr>
            <th scope="col" class="name" tabIndex={-1}>
              Resource
            </th>
            <th scope="col" class="state" tabIndex={-1}>
              State
            </th>
            {nodes.map((node) => (
              <NodeHeading key={node.name} node={node} />
            ))}
            <th scope="col" class="reason" tabIndex={-1}>
              Reason
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <GridRow key={row.id} row={row} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function NodeHeading({ node }: { node: NodeStatus }): VNode {
  const { status, inspect } = useCluster();
  const state = stateOfNode(node);
  return (
    <th
      scope="col"
      class={`place is-${node.state}`}
      tabIndex={-1}
      title={clauses(node.name, state.label, ...traitsOfNode(node, status.controller))}
      onClick={() => inspect({ type: "node", id: node.name })}
    >
      <span class="node-name">{node.name}</span>
      <Badge state={node.witness && node.state === "online" ? { ...state, label: "witness" } : state} />
    </th>
  );
}

function GridRow({ row }: { row: Row }): VNode {
  const { status, inspect } = useCluster();
  const resource = row.type === "resource" ? row.resource : undefined;
  const remark = resource && remarkOn(resource);
  return (
    <tr class={row.type} onClick={() => inspect({ type: "resource", id: row.id })}>
      <th scope="row" class={`name depth-${row.depth}`} tabIndex={-1} title={clauses(row.id, resource?.agent)}>
        {row.id}
      </th>
      <td class="state" tabIndex={-1}>
        {row.type === "heading" ? (
          <span class="kind">{row.kind}</span>
        ) : (
          <Badge state={stateOfResource(row.resource)} />
        )}
      </td>
      {status.nodes.map(({ name, state: nodeState }) => {
        const state = resource && stateOnNode(resource, name);
        return (
          <td key={name} class={`place is-${nodeState}`} tabIndex={-1} title={state && `${state.label}: ${name}`}>
            {state && <Badge state={state} />}
          </td>
        );
      })}
      <td class="reason" tabIndex={-1} title={remark}>
        <span>{remark}</span>
      </td>
    </tr>
  );
}
