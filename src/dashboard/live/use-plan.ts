// An action from its plan to its acceptance. It is sent only with the version of a plan that is on the screen.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Accepted, Action, Order, Plan } from "../../web/schemas.ts";
import { asApiError, type Api } from "./api.ts";

export interface Planning {
  /** Absent while it is being made, and if that fails. */
  readonly plan?: Plan;
  readonly error?: string;
  /** The cluster has changed since the first plan was shown, and this one is different. */
  readonly isRenewed: boolean;
  readonly isSending: boolean;
  readonly send: () => Promise<Accepted | undefined>;
  readonly retry: () => void;
}

interface Shown {
  readonly action: Action;
  readonly plan?: Plan;
  readonly error?: string;
  readonly isRenewed?: boolean;
}

/** Plans again when `occasion` changes. False means that the cluster cannot be asked. */
export function usePlan(api: Api, action: Action, occasion: string | false): Planning {
  const [shown, setShown] = useState<Shown>({ action });
  const [attempt, setAttempt] = useState(0);
  const [isSending, setSending] = useState(false);
  const [refusal, setRefusal] = useState<Shown>();
  // The server makes few plans at once, so each waits for the one before, and is skipped if it is outdated by then.
  const turn = useRef(Promise.resolve());
  const retry = (): void => setAttempt((count) => count + 1);

  useEffect(() => {
    if (occasion === false || isSending) return undefined;
    let isWanted = true;
    const show = (next: (before: Shown) => Shown): void => {
      if (isWanted) setShown(next);
    };
    turn.current = turn.current.then(async () => {
      if (!isWanted) return;
      try {
        const plan = await api.ask<Plan>("plans", action);
        show((before) => ({ action, plan, isRenewed: before.action === action && renews(before, plan) }));
      } catch (error) {
        show(() => ({ action, error: asApiError(error).message }));
      }
    });
    return () => void (isWanted = false);
  }, [action, occasion, attempt, isSending]);

  const { plan, error, isRenewed = false } = shown.action === action ? shown : ({} as Partial<Shown>);

  async function send(): Promise<Accepted | undefined> {
    if (!plan) return undefined;
    setSending(true);
    setRefusal(undefined);
    try {
      return await api.ask<Accepted>("actions", { action, version: plan.version } satisfies Order);
    } catch (caught) {
      const { kind, message } = asApiError(caught);
      const doubt = kind === "no-answer" ? " The action may have been stored all the same: see the timeline." : "";
      if (kind === "conflict") setShown({ action, isRenewed: true });
      else setRefusal({ action, error: message + doubt });
      setSending(false);
      return undefined;
    }
  }

  return {
    plan,
    error: error ?? (refusal?.action === action ? refusal.error : undefined),
    isRenewed,
    isSending,
    send,
    retry,
  };
}

function renews({ plan: before, isRenewed = false }: Shown, plan: Plan): boolean {
  return isRenewed || (before !== undefined && JSON.stringify(before) !== JSON.stringify(plan));
}
