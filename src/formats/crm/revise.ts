// Applies what someone did to a printout to a configuration that may have changed since it was printed.
import type { Problem } from "../../cib/problem.ts";
import { printStatements } from "./printer.ts";
import { editableAs, keyOf, type Statement } from "./statement.ts";

export interface Revision {
  /** What was printed. */
  readonly shown: readonly Statement[];
  /** What came back. */
  readonly edited: readonly Statement[];
}

/** Statement by statement, whichever side changed it wins. Where both did, that is a clash. */
export function revise(
  current: readonly Statement[],
  { shown, edited }: Revision,
): { statements: Statement[]; clashes: Problem[] } {
  const [before, mine, theirs] = [byKey(shown), byKey(edited), byKey(current)];
  // Where the printout held everything, its order counts too.
  const keys = [...theirs.keys()].every((key) => before.has(key))
    ? new Set([...mine.keys(), ...theirs.keys()])
    : new Set([...theirs.keys(), ...mine.keys()]);
  const clashes: Problem[] = [];
  const statements = [...keys].flatMap((key) => {
    const [was, wanted, is] = [before, mine, theirs].map((side) => printStatements(side.get(key) ?? []));
    if (wanted === was || wanted === is) return theirs.get(key) ?? [];
    const [subject] = mine.get(key) ?? theirs.get(key) ?? [];
    if (is !== was && subject) clashes.push(clash(subject, before.has(key)));
    return mine.get(key) ?? [];
  });
  return { statements, clashes };
}

/** Only options and foreign sections can have more than one statement. */
function byKey(statements: readonly Statement[]): Map<string, Statement[]> {
  const index = new Map<string, Statement[]>();
  for (const statement of statements) index.set(keyOf(statement), [...(index.get(keyOf(statement)) ?? []), statement]);
  return index;
}

function clash(statement: Statement, wasShown: boolean): Problem {
  const { kind, id } = statement;
  const cause = wasShown
    ? `Someone else changed or deleted ${kind} ${id} while it was being edited.`
    : `${JSON.stringify(id)} exists, but was not among what was being edited.`;
  return {
    severity: "error",
    cause,
    remedy: `Run "systole configure edit ${editableAs(statement)}" to see it as it is now.`,
  };
}
