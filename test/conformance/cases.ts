import { existsSync } from "node:fs";
import { join } from "node:path";
import { skipForLackOf } from "../support/needs.ts";

/** Pacemaker's regression cases are under another licence, so they are no part of the project. See docs/simulate.md. */
export const CASES =
  process.env.SYSTOLE_CONFORMANCE_CASES ?? join(import.meta.dirname, "../../..", "shared/conformance/cases");

/** Without the cases the suite is skipped by name. In CI that is a failure, as for any other need. */
export function describeCases(title: string, suite: () => void): void {
  if (existsSync(CASES)) describe(title, suite);
  else
    it(title, function () {
      skipForLackOf(this, "SYSTOLE_CONFORMANCE_CASES");
    });
}
