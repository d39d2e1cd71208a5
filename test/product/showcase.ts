// A small site with a story: a node was lost and fenced, one resource cannot start, and a drain waits for a budget.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { until } from "../support/until.ts";

const configuration = (volumes: string) => `
  property node-timeout=15s
  rsc_defaults resource-stickiness=100

  volume uploads shared=${volumes}/uploads size=50Gi
  volume journal shared=${volumes}/journal size=10Gi
  volume scratch local=${volumes}/scratch size=5Gi node=node3
  claim scratch-data size=5Gi
  claim uploads-data size=50Gi
  claim journal-data size=10Gi

  primitive postgres ocf:systole:stateful op monitor interval=10s role=Promoted op monitor interval=11s role=Unpromoted
  clone database postgres meta promotable=true clone-max=3
  primitive db-address ocf:systole:dummy
  colocation address-with-primary inf: db-address database:Promoted
  order promote-then-address Mandatory: database:promote db-address:start

  primitive shop-address ocf:systole:dummy
  primitive shop-app ocf:systole:dummy meta claims=uploads-data
  primitive shop-proxy ocf:systole:dummy
  group shop shop-address shop-app shop-proxy
  order database-then-shop Optional: db-address shop
  location shop-home shop 50: node3

  primitive broker ocf:systole:dummy meta claims=journal-data
  primitive worker-a ocf:systole:dummy
  primitive worker-b ocf:systole:dummy
  primitive worker-c ocf:systole:dummy meta claims=scratch-data
  primitive mailer ocf:systole:dummy
  primitive reports ocf:systole:dummy meta target-role=Stopped
  location broker-home broker 50: node2
  location worker-a-home worker-a 50: node4
  location worker-b-home worker-b 50: node2
  location mailer-home mailer 50: node4
  budget workers selector="systole/resource in (worker-a,worker-b,worker-c)" '{"minAvailable": 2}'
`;

export async function startShowcase(): Promise<Cluster> {
  const cluster = await startCluster({ nodes: 4 });
  const volumes = join(cluster.scratch, "volumes");
  for (const name of ["uploads", "journal", "scratch"]) mkdirSync(join(volumes, name), { recursive: true });
  await cluster.load(configuration(volumes));

  const fences = async () => (await cluster.status()).nodes.find(({ name }) => name === "node3").timesDown;
  await cluster.ok("local", "kill", "node3");
  await until("node3 to be fenced", fences, 90_000);
  await cluster.ok("wait");

  await cluster.ok("node", "drain", "node4", "--no-wait", "--timeout", "1h");
  await until("the drain to get as far as it can", async () =>
    (await cluster.status()).drains[0].departures.some(({ step }) => step === "moved"),
  );
  return cluster;
}
