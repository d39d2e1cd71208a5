// An answer of the API that is kept up to date.
import { useEffect, useState } from "preact/hooks";
import { asApiError, type Api, type ApiError } from "./api.ts";

const RETRY_MS = 5000;

export interface Query<Answer> {
  /** The latest, also while a newer one fails. */
  readonly answer?: Answer;
  readonly error?: ApiError;
}

/**
 * Asks again whenever `occasion` changes, and not at all while that is false. However busy the cluster is, `restMs`
 * pass between an answer and the next request.
 */
export function useQuery<Answer>(api: Api, path: string, occasion: string | false, restMs = 1000): Query<Answer> {
  const [result, setResult] = useState<Query<Answer> & { readonly path?: string }>({});
  const [served, setServed] = useState<string>();
  const [isResting, setResting] = useState(false);
  const wanted = occasion === false ? undefined : `${path} ${occasion}`;

  async function ask(): Promise<void> {
    let pauseMs = restMs;
    setResting(true);
    setServed(wanted);
    try {
      setResult({ path, answer: await api.ask<Answer>(path) });
    } catch (error) {
      setResult((before) => ({ ...(before.path === path && before), path, error: asApiError(error) }));
      setServed(undefined);
      pauseMs = RETRY_MS;
    }
    setTimeout(() => setResting(false), pauseMs);
  }

  useEffect(() => {
    if (wanted === undefined) setServed(undefined);
    else if (wanted !== served && !isResting) void ask();
  }, [wanted, served, isResting]);
  return result.path === path ? result : {};
}
