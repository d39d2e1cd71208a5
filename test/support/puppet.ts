// An agent that a test steers through files in the directory named by its `strings` parameter.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./until.ts";

export const PUPPET_AGENT = `#!/bin/sh
if [ "$1" = meta-data ]; then
  echo '<resource-agent name="puppet"><parameters>
    <parameter name="strings"><content type="string"/></parameter>
    <parameter name="password"><content type="string"/></parameter>
  </parameters><actions/></resource-agent>'
  exit 0
fi
state=$HA_RSCTMP/$OCF_RESOURCE_INSTANCE
cd "$OCF_RESKEY_strings" || exit 1
echo "$1 $OCF_RESKEY_CRM_meta_on_node" >>calls
while [ -e "hold-$1" ]; do sleep 0.02; done
if [ -e "fail-$1" ]; then echo "ocf-exit-reason:$(cat "fail-$1")" >&2; exit 1; fi
case $1 in
  start) touch "$state" ;;
  stop) rm -f "$state" ;;
  monitor) [ -e "$state" ] || exit 7 ;;
esac
`;

export class Puppet {
  readonly id: string;
  readonly #dir: string;

  constructor(scratch: string, id: string) {
    this.id = id;
    this.#dir = join(scratch, `strings-${id}`);
    mkdirSync(this.#dir);
  }

  /** Its line of crm text, for a cluster that has the agent as `puppet`. */
  primitive = (more = "") => `primitive ${this.id} ocf:test:puppet params strings=${this.#dir} ${more}\n`;

  hold = (action: string) => writeFileSync(join(this.#dir, `hold-${action}`), "");
  release = (action: string) => rmSync(join(this.#dir, `hold-${action}`));
  fail = (action: string, reason: string) => writeFileSync(join(this.#dir, `fail-${action}`), reason);
  mend = (action: string) => rmSync(join(this.#dir, `fail-${action}`));

  /** The node of each call of that action so far. */
  calls = (action: string) => {
    const path = join(this.#dir, "calls");
    const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    return lines.filter((line) => line.startsWith(`${action} `)).map((line) => line.slice(action.length + 1));
  };

  begun = (action: string) => until(`the ${action} of ${this.id} to begin`, () => this.calls(action).length > 0);
}
