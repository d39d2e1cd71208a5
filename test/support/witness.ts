// Agents that write down what they do. Their log is the evidence of whole-cluster tests: it owes nothing to what
// systole says of itself.
import { appendFileSync, closeSync, mkdirSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Installation } from "./cluster.ts";
import { FENCE_LOCAL } from "./sandbox.ts";
import { until } from "./until.ts";

// Each line is one short append, so the log has the order in which things happened on all the nodes.
const PRELUDE = `#!/bin/sh
home=\${0%/agents/*}/witness
node=\${OCF_RESKEY_CRM_meta_on_node:-}
note() { echo "$1 $node $resource $action $$ \${2:--} \${OCF_RESKEY_flavour:--}" >>"$home/log"; }
obey() {
  note begin
  trap 'note end $?' EXIT
  for cue in "$home/cues/$resource.$action" "$home/cues/$resource.$action.$node"; do
    if [ -f "$cue" ]; then . "$cue"; fi
  done
  while [ -f "$home/cues/$resource.$action.held" ]; do sleep 0.2; done
}`;

const RESOURCE_AGENT = `${PRELUDE}
if [ "$1" = meta-data ]; then
  echo '<resource-agent name="witness"><parameters><parameter name="flavour"><content type="string"/></parameter>
    </parameters><actions><action name="start"/><action name="stop"/><action name="monitor"/></actions></resource-agent>'
  exit
fi
[ "$1" != validate-all ] || exit 0
resource=$OCF_RESOURCE_INSTANCE action=$1
[ "$action $OCF_RESKEY_CRM_meta_interval" != "monitor 0" ] || action=probe
state=$HA_RSCTMP/$resource
obey
case $action in
  start) echo started >"$state" ;;
  stop) : >"$state" ;;
  *) [ -s "$state" ] || exit 7 ;;
esac`;

// It logs a fence as an operation on the victim.
const FENCE_AGENT = `${PRELUDE}
while IFS== read -r name value; do
  case $name in action) wanted=$value ;; plug) resource=$value ;; esac
done
case $wanted in off | reboot) action=fence ;; *) exit 0 ;; esac
obey
"${FENCE_LOCAL}" --dir "$home/../state" --action off --plug "$resource"`;

export interface Entry {
  edge: "begin" | "end";
  node: string;
  /** For a fence, the victim. */
  resource: string;
  action: "probe" | "start" | "stop" | "monitor" | "fence";
  pid: number;
  /** Only at the end. */
  rc: number;
  flavour: string;
}

/** Installs `ocf:test:witness` and `stonith:fence_witness`, tells them how to behave, and reads their log. */
export class Witness {
  readonly #installation: Installation;
  readonly #home: string;
  readonly #entries: Entry[] = [];
  #bytesRead = 0;
  #from = 0;

  constructor(installation: Installation) {
    this.#installation = installation;
    this.#home = join(installation.scratch, "witness");
    mkdirSync(join(this.#home, "cues"), { recursive: true });
    writeFileSync(join(this.#home, "log"), "");
    writeFileSync(join(installation.scratch, "agents/test/witness"), RESOURCE_AGENT, { mode: 0o755 });
    writeFileSync(join(installation.scratch, "agents/fence_witness"), FENCE_AGENT, { mode: 0o755 });
  }

  /** Shell code for the agent to run before it acts. `when` is `RESOURCE.ACTION` or `RESOURCE.ACTION.NODE`. */
  cue(when: string, script: string): () => void {
    const path = join(this.#home, "cues", when);
    writeFileSync(`${path}.new`, script);
    renameSync(`${path}.new`, path);
    return () => rmSync(path, { force: true });
  }

  /** Keeps `RESOURCE.ACTION` from ending, until the function that it returns is called. */
  hold(when: string): () => void {
    return this.cue(`${when}.held`, "");
  }

  clearCues(): void {
    rmSync(join(this.#home, "cues"), { recursive: true });
    mkdirSync(join(this.#home, "cues"));
  }

  /** Starts or ends a service behind the cluster's back. Leave out `node` for a bare daemon. */
  setRunning(resource: string, running: boolean, node = ""): void {
    writeFileSync(join(this.#installation.dir, node, "run/resource-agents", resource), running ? "started\n" : "");
  }

  /** Logs that the test itself has cut a node's power. */
  notePowerCut(node: string): void {
    appendFileSync(join(this.#home, "log"), `end test ${node} fence 0 0 -\n`);
  }

  /** From now on, queries see only what is logged after this moment. */
  turnPage(): void {
    this.#from = this.#read().length;
  }

  entries(like: Partial<Entry> = {}): Entry[] {
    const wanted = Object.entries(like);
    const entries = this.#read().slice(this.#from);
    return entries.filter((entry) => wanted.every(([name, value]) => entry[name] === value));
  }

  async sees(like: Partial<Entry>): Promise<Entry> {
    return until(`an agent to log ${JSON.stringify(like)}`, () => this.entries(like)[0]);
  }

  /** The starts, stops and fences that have ended, such as "start db on node1" or "fence node2 failed". */
  story(...resources: string[]): string[] {
    return this.entries({ edge: "end" })
      .filter(({ action }) => action !== "probe" && action !== "monitor")
      .filter(({ resource }) => resources.length === 0 || resources.includes(resource))
      .map(({ action, resource, node, rc }) => {
        return `${action} ${resource}${action === "fence" ? "" : ` on ${node}`}${rc === 0 ? "" : " failed"}`;
      });
  }

  /**
   * Every breach, since the log began, of "one operation at a time" (G3) and "one owner" (G1). A node owns a resource
   * from the moment that a start begins until the agent says that it is stopped, or its power is cut.
   */
  breaches(): string[] {
    const breaches = [];
    const busy = new Map<string, Entry>();
    const owners = new Map<string, string>();
    for (const entry of this.#read()) {
      const { edge, node, resource, action, rc } = entry;
      const lane = `${resource} on ${node}`;
      if (action === "fence") {
        if (edge !== "end" || rc !== 0) continue;
        for (const [key, running] of busy) if (running.node === resource) busy.delete(key);
        for (const [key, owner] of owners) if (owner === resource) owners.delete(key);
      } else if (edge === "end") {
        busy.delete(lane);
        const isStopped = action === "stop" ? rc === 0 : action !== "start" && rc === 7;
        if (isStopped && owners.get(resource) === node) owners.delete(resource);
      } else {
        if (busy.has(lane)) breaches.push(`${action} of ${lane} began during a ${busy.get(lane).action}`);
        busy.set(lane, entry);
        if (action !== "start") continue;
        if (owners.has(resource)) breaches.push(`start of ${lane} began while ${owners.get(resource)} owned it`);
        owners.set(resource, node);
      }
    }
    return breaches;
  }

  #read(): Entry[] {
    const log = openSync(join(this.#home, "log"), "r");
    const buffer = Buffer.allocUnsafe(16_384);
    for (;;) {
      const text = buffer.toString("latin1", 0, readSync(log, buffer, 0, buffer.length, this.#bytesRead));
      const whole = text.slice(0, text.lastIndexOf("\n") + 1);
      if (whole === "") break;
      this.#bytesRead += whole.length;
      for (const line of whole.trimEnd().split("\n")) {
        const [edge, node, resource, action, pid, rc, flavour] = line.split(" ");
        this.#entries.push({ edge, node, resource, action, pid: Number(pid), rc: Number(rc), flavour } as Entry);
      }
    }
    closeSync(log);
    return this.#entries;
  }
}
