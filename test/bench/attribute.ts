// `crm_attribute` as an agent calls it: from inside a running start, by the directory and PATH that it is given.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startCluster } from "../support/cluster.ts";
import type { Figure } from "./figures.ts";

const ROUNDS = 31;

const caller = `#!/bin/bash
timed() {
  local began=$EPOCHREALTIME
  "\${@:2}" >/dev/null || exit 1
  echo "$1 $began $EPOCHREALTIME" >>"$OCF_RESKEY_log"
}
case $1 in
  monitor) [[ -e $OCF_RESKEY_log ]] || exit 7 ;;
  start)
    for round in {1..${ROUNDS}}; do
      timed bare "$SYSTOLE_NODEJS" -e 0
      timed write "$HA_SBIN_DIR/crm_attribute" -l reboot -n score -v "$round"
      timed read "$HA_SBIN_DIR/crm_attribute" -l reboot -n score -G -q
      timed keep "$HA_SBIN_DIR/crm_attribute" -l forever -n kept -v "$round"
    done ;;
  meta-data) exit 3 ;;
esac
`;

const CALLS = { write: "writing until reboot", read: "reading", keep: "writing into the configuration" };

export async function attribute(): Promise<Figure[]> {
  const cluster = await startCluster({ agents: { caller }, env: { LC_ALL: "C" } });
  try {
    const log = join(cluster.scratch, "calls");
    await cluster.load(`primitive caller ocf:test:caller params log=${log} op start timeout=5min`);
    const lines = readFileSync(log, "utf8").split("\n");
    const samplesOf = (call: string) => {
      const times = lines.map((line) => line.split(" ")).filter(([name]) => name === call);
      assert.equal(times.length, ROUNDS);
      return times.map(([, began, ended]) => (Number(ended) - Number(began)) * 1000);
    };
    return Object.entries(CALLS).map(([call, what]) => ({
      what: `crm_attribute from an agent, ${what}`,
      unit: "ms",
      samples: samplesOf(call),
      floor: { what: "node -e 0", samples: samplesOf("bare") },
      target: { timesFloor: 4 },
    }));
  } finally {
    await cluster.stop();
  }
}
