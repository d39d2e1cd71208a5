// The calls that stock agents make to the cluster, spelled as they spell them, from inside a running operation.
import { expect } from "chai";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";

// An action takes the script that is meant for it and its node, if there is one, and keeps what that printed.
const CALLER = `#!/bin/bash
. "$OCF_ROOT/lib/heartbeat/ocf-shellfuncs"
state=$HA_RSCTMP/$OCF_RESOURCE_INSTANCE action=$1
case $1 in
  meta-data) echo '<resource-agent name="caller"><parameters/><actions/></resource-agent>'; exit ;;
  notify) action=$OCF_RESKEY_CRM_meta_notify_type-$OCF_RESKEY_CRM_meta_notify_operation ;;
esac
cue=\${0%/agents/*}/$action-$OCF_RESKEY_CRM_meta_on_node
if mv "$cue" "$cue.taken" 2>/dev/null; then (. "$cue.taken") >"$cue.part" 2>&1; mv "$cue.part" "$cue.out"; fi
case $1 in
  start | demote) echo 0 >"$state" ;;
  promote) echo 8 >"$state" ;;
  stop) rm -f "$state" ;;
  monitor) exit "$(cat "$state" 2>/dev/null || echo 7)" ;;
esac`;

const PGSQL_STATUS = 'printf "$(crm_mon -1 --output-as=xml)\\n"';
const PGSQL_SEES_PRIMARY = `${PGSQL_STATUS} | grep -ciE '<resource id="db" .* role="(Promoted|Master)"'`;
const pgsqlSeesOnline = (node: string) => `${PGSQL_STATUS} | grep -ci '<node name="${node}" .* online="true"'`;
const REDIS_SEES_PRIMARY = `crm_mon_no_validation -1 --output-as=xml |
  grep -ciE 'resource.*id="db".* role="(Promoted|Master)".* active="true".* orphaned="false".* failed="false"'`;
const REBOOT = "$HA_SBIN_DIR/crm_attribute -l reboot";
const FOREVER = "$HA_SBIN_DIR/crm_attribute -l forever";
const REPL_INFO = "$HA_SBIN_DIR/crm_attribute --type crm_config --name db_REPL_INFO -s redis_replication";

/** A command, and what it must print. A failure prints its exit code. */
type Call = readonly [command: string, output?: string];

describe("agents that call back", function () {
  this.timeout(180_000).bail(true);
  let cluster: Cluster;

  /** Has the next such action make the calls. The result waits for that, and checks them. */
  function cue(action: string, node: string, calls: readonly Call[]): () => Promise<void> {
    const file = join(cluster.scratch, `${action}-${node}`);
    rmSync(`${file}.out`, { force: true });
    const run = ([command]: Call) => `out=$( { ${command}; } 2>/dev/null) || out=\${out:-exit $?}; echo "$out"`;
    writeFileSync(file, calls.map(run).join("\n"));
    return async () => {
      await until(`${action} on ${node}`, () => existsSync(`${file}.out`), 120_000);
      const printed = readFileSync(`${file}.out`, "utf8").split("\n");
      expect(calls.map(([command], index) => [command, printed[index]])).to.eql(
        calls.map(([command, output = ""]) => [command, output]),
      );
    };
  }
  const rolesOf = async (id: string) => {
    const { instances } = (await cluster.status()).resources.find((resource) => resource.id === id);
    return Object.fromEntries(instances.map(({ node, role }) => [node, role]));
  };

  before(async function () {
    needs(this, "resource-agents");
    cluster = await startCluster({
      agents: { caller: CALLER },
      configuration: `primitive db ocf:test:caller op monitor interval=1s timeout=120s \\
          op monitor interval=2s timeout=120s role=Promoted
        clone db-clone db meta promotable=true notify=true target-role=Stopped
        op_defaults timeout=120s
        property node-timeout=8s quorum-timeout=8s`,
    });
  });
  after(() => cluster?.stop());

  it("learn their node, and keep attributes on any node, during a start", async () => {
    const started = cue("start", "node2", [
      ["ocf_local_nodename", "node2"],
      ["ocf_promotion_score -v -INFINITY"],
      ["$HA_SBIN_DIR/crm_master -N node2 -l reboot -G --quiet", "-INFINITY"],
      ["$HA_SBIN_DIR/crm_master -N node2 -l reboot -D"],
      ["$HA_SBIN_DIR/crm_master -N node2 -l reboot -G --quiet", "exit 105"],
      ["ocf_promotion_score -D"],
      [`${REBOOT} -N node3 -n db-status -v HS:alone`],
      [`${REBOOT} -N node3 -n db-status -G -q`, "HS:alone"],
      [`${REBOOT} -N node3 -n db-status -D`],
      [`${REBOOT} -N node3 -n db-status -G -q`, "exit 105"],
      ["crm_attribute --node node3 -l forever --name db-tunnel-port --query -q", "exit 105"],
      ["attrd_updater -n db-receiver-status -v 'normal (master)'"],
      [`${REBOOT} -N node2 -n db-receiver-status -G -q`, "normal (master)"],
      ["attrd_updater -n db-receiver-status -D"],
      ["attrd_updater -n pingd -B 1 -d 5s && attrd_updater -n pingd -v 1 -d 5s && attrd_updater -D -n pingd -d 5s"],
      [pgsqlSeesOnline("node3"), "1"],
      [PGSQL_SEES_PRIMARY, "0"],
      [REDIS_SEES_PRIMARY, "0"],
    ]);
    await cluster.ok("resource", "start", "db-clone", "--timeout", "120s");
    await started();
  });

  it("change the configuration during a promotion, and see it done when they are told", async () => {
    const scored = cue("monitor", "node1", [["$HA_SBIN_DIR/crm_master -N node1 -l reboot -v 1000"]]);
    const promoted = cue("promote", "node1", [
      [`${FOREVER} -N node2 -n db-data-status -v 'STREAMING|SYNC'`],
      [`${FOREVER} -N node2 -n db-data-status -G -q`, "STREAMING|SYNC"],
      [`${FOREVER} -N node2 -n db-data-status -D >/dev/null`],
      [`${REBOOT} -N node2 -n master-db -v 100`],
      [`${REPL_INFO} -v node1 -q`],
      [`${REPL_INFO} --query -q`, "node1"],
    ]);
    const told = cue("post-promote", "node2", [
      [REDIS_SEES_PRIMARY, "1"],
      [PGSQL_SEES_PRIMARY, "1"],
      [`${REPL_INFO} --query -q`, "node1"],
    ]);
    const banned = cue("pre-promote", "node3", [["$HA_SBIN_DIR/crm_resource -B -r db -N node3 -Q"]]);
    await Promise.all([scored(), banned(), promoted(), told()]);
    await cluster.ok("wait");
    expect(await rolesOf("db")).to.eql({ node1: "Promoted", node2: "Unpromoted" });
  });

  for (const provider of ["heartbeat", "pacemaker"]) {
    it(`get ocf:${provider}:Stateful promoted by its own score`, async () => {
      await cluster.load(`primitive ${provider} ocf:${provider}:Stateful
        clone ${provider}-clone ${provider} meta promotable=true clone-max=2`);
      await until("a promotion", async () => Object.values(await rolesOf(provider)).includes("Promoted"));
      await cluster.ok("resource", "stop", `${provider}-clone`);
      const { nodes, resources } = await cluster.status();
      expect(JSON.stringify(nodes)).to.not.include(`master-${provider}`);
      expect(resources.flatMap(({ failures }) => failures)).to.eql([]);
    });
  }

  // pgsql repeats a call that fails for a day, so its primary would outlive the loss of quorum.
  it("are answered while their node, left alone, demotes and stops them", async () => {
    const calls: Call[] = [
      ["ocf_local_nodename", "node1"],
      ["ocf_promotion_score -v -INFINITY"],
      [`${REBOOT} -N node1 -n db-master-baseline -D`],
      [pgsqlSeesOnline("node1"), "1"],
      // The store would show node2's instance too.
      [`${PGSQL_STATUS} | grep -c '<resource id="db" .* active="true"'`, "1"],
      [`${REBOOT} -N node1 -n db-status -v STOP`],
      [`${REBOOT} -N node2 -n master-db -v -INFINITY`],
      [`${REBOOT} -N node2 -n master-db -G -q`, "exit 105"],
      [`${REBOOT} -N node1 -n db-status -G -q`, "STOP"],
      [`${REPL_INFO} --query -q`, "node1"],
      ["crm_mon_no_validation -1 --output-as=xml | grep -c '<node name=\"node1\" .* online='", "1"],
    ];
    const [demoted, stopped] = [cue("demote", "node1", calls), cue("stop", "node1", calls.slice(0, 2))];
    await Promise.all(["node2", "node3"].map((node) => cluster.ok("local", "kill", node)));
    await demoted();
    await stopped();
  });
});
