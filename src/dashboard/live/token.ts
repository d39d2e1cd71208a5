// The token lives as long as its tab, and never stays in the address bar.
import { recall, remember } from "./memory.ts";

/** Also takes a whole link, as `systole web` prints it. Undefined for what could not be sent in a header. */
export function tokenIn(text: string): string | undefined {
  const token = text.trim().replace(/^.*#token=/, "");
  return /^[!-~]{1,512}$/.test(token) ? token : undefined;
}

export function takeToken(): string | undefined {
  if (!location.hash.startsWith("#token=")) return recall("sessionStorage", "token");
  const token = tokenIn(location.hash);
  history.replaceState(null, "", location.pathname + location.search);
  keepToken(token);
  return token;
}

export function keepToken(token: string | undefined): void {
  remember("sessionStorage", "token", token);
}
