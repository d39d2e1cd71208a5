// What comes along when crm text or a CIB is copied from a terminal. Every word keeps its line.
import { blanked, normalize, type Source } from "./source.ts";

// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b(?:\[[\d;]*[mK]|\[\?\d+[hl]|\(B)/g;
/** As in `root@node1:~#`, `[root@node1 ~]#`, `node1:~ #` or a bare `$`. */
const SHELL_PROMPT = String.raw`(?:\[?[\w.-]+@[\w.-]+[^\n#$]{0,200}|[\w.-]+:[~/]\S{0,200} ?)[#$]|\$`;
const CRM_PROMPT = String.raw`crm\(live[^\s)]*\)(?:configure)?#`;
const PRINTING = String.raw`(?:sudo +)?(?:crm +(?:-\S+ +)*conf\w* +show|cibadmin|pcs +cluster +cib|cat)\b.*`;
const OPENING = new RegExp(String.raw`^(\n*)(?:${SHELL_PROMPT}) *${PRINTING}`);
const CLOSING = new RegExp(String.raw`^(?:${SHELL_PROMPT}) *$`);
/** With the command after it, if that changes nothing. */
const IN_CRMSH = new RegExp(
  String.raw`^${CRM_PROMPT}(?: *(?:configure(?: *$| +))?(?:show\b.*|(?:verify|commit) *$)?)`,
  "gm",
);
/** What crmsh says on standard error before it prints. */
const REMARKS = /^\s*(?:(?:INFO|WARNING|ERROR): .*\n)+(?=\s*\S)/;

export function withoutTerminal(given: Source): Source {
  const source = normalize(given);
  const text = source.text
    .replace(COLOUR, "")
    .replace(OPENING, "$1")
    .replace(IN_CRMSH, blanked)
    .replace(REMARKS, blanked);
  const lastLineAt = text.trimEnd().lastIndexOf("\n") + 1;
  return { ...source, text: CLOSING.test(text.slice(lastLineAt).trimEnd()) ? text.slice(0, lastLineAt) : text };
}
