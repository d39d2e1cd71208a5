import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { tokenIn } from "../live/token.ts";
import { Notice } from "./parts.tsx";
import { TopBar } from "./top-bar.tsx";

export function SignIn({ wasRefused, onToken }: { wasRefused: boolean; onToken: (token: string) => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [isMalformed, setMalformed] = useState(false);
  useEffect(() => {
    document.title = "Sign in · systole";
    field.current?.focus();
  }, []);

  function submit(event: Event): void {
    event.preventDefault();
    const token = tokenIn(field.current?.value ?? "");
    if (token === undefined) setMalformed(true);
    else onToken(token);
  }

  return (
    <>
      <TopBar />
      <main>
        <form class="panel sign-in" onSubmit={submit}>
          <h1>Sign in</h1>
          {isMalformed && <Notice tone="bad">That is not a token. A token is one word, with no blank in it.</Notice>}
          {wasRefused && !isMalformed && (
            <Notice tone="bad">The server does not accept that token. It may have been replaced.</Notice>
          )}
          <label>
            Token
            <input ref={field} type="password" autocomplete="off" required />
          </label>
          <button class="primary">Sign in</button>
          <p>To get a token, run this where the page is served:</p>
          <pre>systole web token</pre>
          <p>This tab keeps the token until you close it or sign out.</p>
        </form>
      </main>
    </>
  );
}
