// What the audits have found, and how one survey changes that.
import { describeLock } from "./errands.ts";
import { isUnaccountedFor, keyOfFinding, type Survey } from "./survey.ts";

const WARNING_LIMIT = 10;

export interface Suspect {
  /** The volume or the primitive. */
  readonly id: string;
  readonly key: string;
  readonly description: string;
  /** When an audit first found it, in milliseconds since 1970. */
  readonly firstSeen: number;
}

/** What was found earlier stands for as long as its volume is `kept`, that is, not known to be otherwise. */
export function afterSurvey(
  before: readonly Suspect[],
  { findings }: Survey,
  isKept: (id: string) => boolean,
  now: number,
): Suspect[] {
  const earlier = new Map(before.map((suspect) => [suspect.key, suspect]));
  // A start that tries again and fails does not account for what is in its way.
  const standing = findings.filter(
    (finding) => isUnaccountedFor(finding) || (finding.standing === "passing" && earlier.has(keyOfFinding(finding))),
  );
  const found = standing.map((finding): Suspect => {
    const key = keyOfFinding(finding);
    const description = `${describeLock(finding.lock)} (${finding.why})`;
    return earlier.get(key) ?? { id: finding.site.id, key, description, firstSeen: now };
  });
  const keys = new Set(found.map(({ key }) => key));
  return [...before.filter(({ id, key }) => isKept(id) && !keys.has(key)), ...found];
}

/** For `status`: one for each volume. */
export function auditWarnings(suspects: readonly Suspect[]): string[] {
  const ids = [...new Set(suspects.map(({ id }) => id))];
  const warnings = ids.slice(0, WARNING_LIMIT).map((id) => {
    const [first = "", ...others] = suspects.filter((suspect) => suspect.id === id).map((each) => each.description);
    const more = others.length > 0 ? `, or for ${others.length} more` : "";
    return `On ${id}, nothing accounts for ${first}${more}. See "systole volume locks ${id}".`;
  });
  const rest = ids.length - WARNING_LIMIT;
  return rest > 0 ? [...warnings, `Such locks are on ${rest} more volumes. See "systole volume locks".`] : warnings;
}
