// The grid with its search, its filter and its pages.
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { FILTERS, PAGE_SIZE, pageOf, search, withoutRoutineParts, type Filter } from "../model/rows.ts";
import { counted } from "../model/words.ts";
import { useCluster } from "./context.ts";
import { Grid } from "./grid.tsx";
import { Badge, Icon } from "./icons.tsx";
import { Choice, Panel } from "./parts.tsx";

const LEGEND = [
  { label: "Started", tone: "good" },
  { label: "Promoted", tone: "lead" },
  { label: "Unpromoted", tone: "follow" },
  { label: "Failed", tone: "bad" },
  { label: "Failed earlier", tone: "warn" },
  { label: "Unknown", tone: "unknown" },
] as const;

export function Resources(): VNode {
  const { status } = useCluster();
  const [view, setView] = useState({ query: "", filter: "All" as Filter, page: 0 });
  const { query, filter } = view;
  const found = useMemo(
    () => search(withoutRoutineParts(status.resources), query).filter(FILTERS[filter]),
    [status, query, filter],
  );
  const { index, count, rows } = pageOf(found, view.page);
  const turn = (by: number): void => setView({ ...view, page: Math.max(0, Math.min(index + by, count - 1)) });
  const range = count > 1 ? `${index * PAGE_SIZE + 1}–${Math.min((index + 1) * PAGE_SIZE, found.length)} of ` : "";

  const tools = (
    <>
      <Search query={query} onChange={(next) => setView({ filter, query: next, page: 0 })} />
      <Choice
        label="Show"
        options={FILTERS}
        value={filter}
        onChange={(next) => setView({ query, filter: next, page: 0 })}
      />
    </>
  );
  return (
    <Panel title="Resources" class="resources" tools={tools}>
      <Grid rows={rows} page={index} onTurn={turn} />
      {status.resources.length === 0 && (
        <p class="empty">
          No resources are configured. Add one with <code>systole configure primitive</code> or{" "}
          <code>systole apply</code>.
        </p>
      )}
      {status.resources.length > 0 && found.length === 0 && <p class="empty">No resource matches.</p>}
      <footer>
        <div class="legend" aria-hidden="true">
          {LEGEND.map((state) => (
            <Badge key={state.label} state={state} />
          ))}
        </div>
        <span role="status">{range + counted(found.length, "resource")}</span>
        {count > 1 && (
          <nav aria-label="Pages">
            <button class="square" aria-label="Previous page" aria-disabled={index === 0} onClick={() => turn(-1)}>
              <Icon name="previous" />
            </button>
            <button class="square" aria-label="Next page" aria-disabled={index === count - 1} onClick={() => turn(1)}>
              <Icon name="next" />
            </button>
          </nav>
        )}
      </footer>
    </Panel>
  );
}

function Search({ query, onChange }: { query: string; onChange: (query: string) => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function onSlash(event: KeyboardEvent): void {
      const isTaken = event.target === field.current || document.querySelector("dialog[open]") !== null;
      if (event.key !== "/" || event.ctrlKey || event.metaKey || isTaken) return;
      event.preventDefault();
      field.current?.focus();
      field.current?.select();
    }
    addEventListener("keydown", onSlash);
    return () => removeEventListener("keydown", onSlash);
  }, []);

  function enterGrid(event: KeyboardEvent): void {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    document.querySelector<HTMLElement>("[role=grid] tbody th")?.focus();
  }

  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={field}
        type="search"
        aria-label="Search resources"
        aria-keyshortcuts="/"
        placeholder="Name, node, agent or reason"
        value={query}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={enterGrid}
      />
      <kbd aria-hidden="true">/</kbd>
    </div>
  );
}
