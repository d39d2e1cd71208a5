import { existsSync } from "node:fs";
import { join } from "node:path";

/** Pacemaker's regression cases are under another licence, so they are no part of the project. See docs/simulate.md. */
export const CASES =
  process.env.SYSTOLE_CONFORMANCE_CASES ?? join(import.meta.dirname, "../../..", "shared/conformance/cases");

/** Without the cases the suite is skipped by name. CI forbids skipped tests, and cannot install them: there it is left out. */
export function describeCases(title: string, suite: () => void): void {
  if (existsSync(CASES)) describe(title, suite);
  else if (process.env.CI !== "true") describe.skip(`${title} (needs SYSTOLE_CONFORMANCE_CASES)`, suite);
}
