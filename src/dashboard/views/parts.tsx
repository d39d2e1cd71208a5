// Small pieces that several views share.
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Tone } from "../model/state.ts";
import { Icon, ToneIcon } from "./icons.tsx";

interface PanelProps {
  readonly title: string;
  readonly tools?: ComponentChildren;
  readonly class?: string;
  readonly children: ComponentChildren;
}

export function Panel({ title, tools, children, class: name = "" }: PanelProps): VNode {
  const id = useId();
  return (
    <section class={`panel ${name}`} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

interface ChoiceProps<Option> {
  readonly label: string;
  readonly options: Readonly<Record<Option & string, unknown>>;
  readonly value: Option;
  readonly onChange: (option: Option) => void;
}

/** Radio buttons, one for each key of `options`. */
export function Choice<Option extends string>({ label, options, value, onChange }: ChoiceProps<Option>): VNode {
  const name = useId();
  return (
    <div class="choice" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as Option[]).map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {option}
        </label>
      ))}
    </div>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <ToneIcon tone={tone} />
      <div>{children}</div>
    </div>
  );
}

interface FewProps<Item> {
  readonly items: readonly Item[];
  /** How many are shown at first. */
  readonly first: number;
  readonly class: string;
  readonly children: (item: Item) => VNode;
}

const MORE_AT_ONCE = 50;

/** A list that grows on request. */
export function Few<Item>({ items, first, children, class: name }: FewProps<Item>): VNode {
  const [limit, setLimit] = useState(first);
  const hidden = items.length - limit;
  return (
    <>
      <ul class={name}>{items.slice(0, limit).map(children)}</ul>
      {items.length > first && (
        <button class="more" onClick={() => setLimit(hidden > 0 ? limit + MORE_AT_ONCE : first)}>
          {hidden > 0 ? `Show more (${hidden})` : "Show fewer"}
        </button>
      )}
    </>
  );
}

interface ModalProps {
  readonly title: string;
  readonly subtitle?: ComponentChildren;
  readonly class: string;
  readonly onClose: () => void;
  readonly children: (close: () => void) => ComponentChildren;
}

/** The browser keeps the focus inside it, closes it on Escape, and gives the focus back. */
export function Modal({ title, subtitle, onClose, children, class: name }: ModalProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const id = useId();
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // On no button, so that a key that is still held down does nothing.
    heading.current?.focus();
  }, []);
  return (
    <dialog ref={dialog} class={name} aria-labelledby={id} closedby="any" onClose={onClose}>
      <header>
        <div>
          <h2 id={id} ref={heading} tabIndex={-1}>
            {title}
          </h2>
          {subtitle && <p class="subtitle">{subtitle}</p>}
        </div>
        <button class="quiet square" aria-label="Close" onClick={close}>
          <Icon name="close" />
        </button>
      </header>
      {children(close)}
    </dialog>
  );
}
