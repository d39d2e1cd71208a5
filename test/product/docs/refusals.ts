// What an example may not do on the machine that runs the tests. It guards against a missing marker, not against malice.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./pages.ts";
import { readScript, type Line } from "./shell.ts";

export const PACEMAKER_TOOLS = readdirSync(join(ROOT, "src/compat/tools")).map((name) => name.replace(/\.ts$/, ""));

const PROGRAMS = new Set([
  ...["systole", "crm", ...PACEMAKER_TOOLS],
  ...["export", "echo", "printf", "cat", "head", "tail", "grep", "ls", "mkdir", "chmod", "sleep", "tar", "curl"],
]);

/** These are looked for in files and arguments too, since the cluster runs what it is given. */
const FORBIDDEN: [RegExp, string][] = [
  [/(?<![\w.=/-])(sudo|su|ssh|apt|apt-get|systemctl|ip|nft|reboot|shutdown|npm)(?= )/, "could change the machine"],
  [/\bcluster\s+(init|join|refound|start|restart)\b/, "makes a node of the machine"],
  [/\S*watchdog\S*/, "could reset the machine"],
  [/\bfence_(?!local\b)\w+/, "is a real fence agent"],
  [/\b(ocf:(?!systole:(dummy|stateful|process|pv)\b)|systemd:|lsb:|service:)[\w:/-]+/, "is a real service's agent"],
  [/\bIP\w*addr\w*|provider="(?!systole")\w+"/, "is a real service's agent"],
  [/\b[a-z+]+:\/\/(?!(127\.0\.0\.1|localhost)(:\d+)?([/\s"']|$))\S*/, "is not on loopback"],
  [/\b(?!127\.)\d+\.\d+\.\d+\.\d+\b/, "is not on loopback"],
  [/(?<![\w/.~])\/(etc|usr|var|srv|opt|root|home|run|proc|sys|dev(?!\/null))\/\S*|\.\.\//, "is outside the directory"],
  [/`/, "hides a command: write $(…)"],
];

export function objectionsToText(text: string): string[] {
  return FORBIDDEN.flatMap(([pattern, why]) => {
    const found = pattern.exec(text)?.[0];
    return found === undefined ? [] : `"${found}" ${why}`;
  });
}

/** `lines` are all those of its page, which may keep a URL in a variable. */
export function objectionsTo({ text, calls }: Line, lines: Line[]): string[] {
  const variables = lines.flatMap((line) => /^(\w+)=["']?https?:\/\//.exec(line.text)?.[1] ?? []);
  const isUrl = (word: string) => /^https?:\/\//.test(word) || variables.includes(/^\$(\w+)\//.exec(word)?.[1]);
  const handedOn = calls.flatMap((words) =>
    words.flatMap((word, index) => (words[index - 1] === "--exec" ? word : (/^--exec=(.*)/s.exec(word)?.[1] ?? []))),
  );
  const all = [...calls, ...handedOn.flatMap(readScript).flatMap((line) => line.calls)];
  const strangers = all.filter(([program]) => !PROGRAMS.has(program));
  const unnamed = all.filter((words) => words[0] === "curl" && !words.some(isUrl));
  return [
    ...strangers.map(([program]) => `"${program}" is not among the programs that examples may run`),
    ...unnamed.map(() => `"curl" must be given its URL in full`),
    // The words too, since quotes can break up a name.
    ...new Set([text.replace(/ +# [^"\n]*$/gm, ""), ...all.map((words) => words.join(" "))].flatMap(objectionsToText)),
  ];
}
