// The browser's storage. Where its settings forbid that, the page works on, and forgets.

type Place = "sessionStorage" | "localStorage";

export function recall(place: Place, name: string): string | undefined {
  try {
    return window[place].getItem(`systole.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(place: Place, name: string, value: string | undefined): void {
  try {
    if (value === undefined) window[place].removeItem(`systole.${name}`);
    else window[place].setItem(`systole.${name}`, value);
  } catch {
    // Forgotten, then.
  }
}
