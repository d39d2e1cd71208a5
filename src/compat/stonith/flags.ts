import { quote } from "../../cib/problem.ts";
import type { Client } from "../../client/client.ts";
import { OUTPUT_FLAGS } from "../findings.ts";
import { usage, type Given } from "../flags.ts";
import type { Call, Session } from "../tool.ts";

export const FLAGS = {
  fence: { spellings: "-F --fence", value: "NODE", help: "power it off, and wait until that is confirmed" },
  reboot: { spellings: "-B --reboot", value: "NODE", help: "reboot it, and wait likewise" },
  unfence: { spellings: "-U --unfence", value: "NODE", help: "power it on" },
  confirm: { spellings: "-C --confirm", value: "NODE", help: "declare that a lost node is off" },
  list: { spellings: "-l --list", value: "NODE", help: "print the devices that can fence it" },
  registered: { spellings: "-L --list-registered", help: "print all devices" },
  installed: { spellings: "-I --list-installed", help: "print the fence agents, without running any" },
  targets: { spellings: "-s --list-targets", value: "DEVICE", help: "print what it can fence" },
  query: { spellings: "-Q --query", value: "DEVICE", help: "check that it answers" },
  metadata: { spellings: "-M --metadata", help: "print the meta-data of --agent" },
  validate: { spellings: "-K --validate", help: "ask --agent whether it takes these options" },
  history: { spellings: "-H --history", value: "NODE", help: "its last fence, or with -V all; * for every node" },
  last: { spellings: "-h --last", value: "NODE", help: "print when it was last fenced" },
  register: { spellings: "-R --register", value: "DEVICE", help: "configure a device of --agent" },
  deregister: { spellings: "-D --deregister", value: "DEVICE", help: "delete a device" },
  addLevel: { spellings: "-r --register-level", value: "TARGET", help: "for NODE, @PATTERN or ATTRIBUTE=VALUE" },
  deleteLevel: { spellings: "-d --deregister-level", value: "TARGET", help: "delete the level of --index" },
  agent: { spellings: "-a --agent", value: "AGENT", help: "such as fence_ipmilan" },
  option: { spellings: "-o --option", value: "NAME=VALUE", help: "a parameter; may be repeated" },
  envOption: { spellings: "-e --env-option", value: "NAME", help: "one whose value is in OCF_RESKEY_NAME" },
  device: { spellings: "-v --device", value: "DEVICE", help: "a device of the level; may be repeated" },
  index: { spellings: "-i --index", value: "LEVEL", help: "from 1 to 9" },
  cleanup: { spellings: "-c --cleanup", help: "with --history: erase it" },
  timeout: { spellings: "-t --timeout", value: "SECONDS", help: "default: 120" },
  delay: { spellings: "-y --delay", value: "SECONDS", help: "wait so long before a fence" },
  tolerance: { spellings: "--tolerance", value: "SECONDS", help: "do nothing if the same was done so recently" },
  byNumber: { spellings: "-n --as-node-id", help: "with --last: the node is given by its number" },
  quiet: { spellings: "-q --quiet", help: "print no count, and of a fence only its time" },
  verbose: { spellings: "-V --verbose", help: "has no effect" },
  broadcast: { spellings: "-b --broadcast", help: "has no effect: there is one history" },
  tag: { spellings: "-T --tag", value: "TAG", help: "has no effect" },
  ...OUTPUT_FLAGS,
};

export type FlagName = keyof typeof FLAGS;

/** One call of stonith_admin. */
export interface Asking extends Pick<Call<FlagName>, "mentions"> {
  /** The value of the command's own flag. */
  readonly subject: string;
  readonly given: Given<FlagName>;
  readonly session: Session;
  readonly timeoutMs: number;
  readonly client: () => Promise<Client>;
}

export function millisecondsOf(given: Given<FlagName>, name: "timeout" | "delay" | "tolerance"): number {
  const seconds = given.get(name) ?? "0";
  if (name === "delay" && seconds === "-1")
    throw usage("--delay=-1 is not supported: a device's own delays always apply.");
  if (!/^\d{1,6}s?$/.test(seconds)) throw usage(`--${name} takes a number of seconds, not ${quote(seconds)}.`);
  return parseInt(seconds) * 1000;
}

export function valuesOf({ mentions }: Asking, flag: FlagName): string[] {
  return mentions.flatMap(([name, value]) => (name === flag ? value : []));
}
