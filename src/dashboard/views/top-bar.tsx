import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { recall, remember } from "../live/memory.ts";
import { Logo } from "./icons.tsx";
import { Choice } from "./parts.tsx";

/** As values of `color-scheme`. */
const THEMES = { Auto: "light dark", Light: "light", Dark: "dark" };
type Theme = keyof typeof THEMES;

function recalledTheme(): Theme {
  const theme = recall("localStorage", "theme");
  return theme === "Light" || theme === "Dark" ? theme : "Auto";
}

export function TopBar({ children }: { children?: ComponentChildren }): VNode {
  const [theme, setTheme] = useState(recalledTheme);
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = THEMES[theme];
    remember("localStorage", "theme", theme);
  }, [theme]);
  return (
    <header class="top-bar">
      <span class="brand">
        <Logo />
        systole
      </span>
      {children}
      <Choice label="Theme" options={THEMES} value={theme} onChange={setTheme} />
    </header>
  );
}
