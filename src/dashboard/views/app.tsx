import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Api } from "../live/api.ts";
import { keepToken, takeToken } from "../live/token.ts";
import { Dashboard } from "./dashboard.tsx";
import { SignIn } from "./sign-in.tsx";

export function App(): VNode {
  const [{ token, wasRefused }, setAccess] = useState(() => ({ token: takeToken(), wasRefused: false }));
  const change = (next: string | undefined, wasRefused = false): void => {
    keepToken(next);
    setAccess({ token: next, wasRefused });
  };
  // A link that is opened in this very tab changes only the fragment.
  useEffect(() => {
    const onLink = (): void => change(takeToken());
    addEventListener("hashchange", onLink);
    return () => removeEventListener("hashchange", onLink);
  }, []);

  const api = useMemo(() => {
    // A late refusal of an earlier token says nothing of this one.
    const onRefused = (): void => ((takeToken() ?? token) === token ? change(undefined, true) : undefined);
    return token === undefined ? undefined : new Api(token, onRefused);
  }, [token]);

  if (!api) return <SignIn wasRefused={wasRefused} onToken={change} />;
  return <Dashboard key={token} api={api} onSignOut={() => change(undefined)} />;
}
