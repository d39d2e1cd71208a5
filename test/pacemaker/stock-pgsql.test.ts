import { expect } from "chai";
import { NODES, othersThan } from "../machines/cluster.ts";
import { useSite } from "./site.ts";

const ADDRESS = "10.200.0.100";
const BIN = "/usr/lib/postgresql/15/bin";
const DATA = "/var/lib/postgresql/15/main";
const OWN_DIRS = ["/etc/postgresql", "/var/lib/postgresql", "/var/log/postgresql", "/run/postgresql", "/dev/shm"];

// These follow docs/databases.md.
const INSTALL = `
  chown postgres: ${OWN_DIRS.join(" ")}
  pg_createcluster 15 main --port 5432 --start-conf manual --locale C -o listen_addresses='*' -o wal_keep_size=1GB \
    -o ssl=off -o wal_retrieve_retry_interval=500ms -- --no-sync
  printf 'host %s postgres 10.200.0.0/24 trust\\n' all replication >>/etc/postgresql/15/main/pg_hba.conf`;
const copyFrom = (host: string) => `
  rm -rf ${DATA} /var/lib/postgresql/tmp/PGSQL.lock
  runuser -u postgres -- ${BIN}/pg_basebackup -h ${host} -D ${DATA} --checkpoint=fast --no-sync`;

describe("PostgreSQL under the stock pgsql agent", function () {
  const site = useSite(this, "postgresql", OWN_DIRS);
  const sql = (host: string, query: string) =>
    site.sh("bridge", `PGCONNECT_TIMEOUT=2 ${BIN}/psql -h ${host} -U postgres -XAtqc "${query}"`);
  const rowsOn = async (host: string) => Number(await sql(host, "select count(*) from orders"));
  const addRows = () => sql(ADDRESS, "insert into orders select generate_series(1, 1000)");
  const failures = async () => (await site.resource("pgsql")).failures;

  /** Gives the nodes by their parts, once so many replicas stream and the agent has noted the synchronous one. */
  const replication = (replicas: number) =>
    site.until(`a primary with ${replicas} replicas`, async () => {
      const query = "select application_name, sync_state from pg_stat_replication where state = 'streaming'";
      const rows = (await sql(ADDRESS, query)).split("\n").map((row) => row.split("|"));
      expect(rows).to.have.length(replicas);
      const [synchronous] = rows.find(([, state]) => state === "sync");
      expect(await site.systole("node", "status-attr", synchronous, "show", "pgsql-status")).to.include("HS:sync");
      const [primary, ...others] = await site.holdersOf(ADDRESS);
      expect(others).to.eql([]);
      return { primary, synchronous };
    });

  before("install it, and copy node1's data to the others", async () => {
    await Promise.all(NODES.map((node) => site.sh(node, INSTALL)));
    await site.sh("node1", "pg_ctlcluster 15 main start");
    await Promise.all(othersThan("node1").map((node) => site.sh(node, copyFrom("node1"))));
    await site.sh("node1", "pg_ctlcluster 15 main stop");
  });

  let lost: string;

  it("promotes the node with the newest data, and the others stream from it", async () => {
    await site.loadExample("postgresql.crm");
    expect((await replication(2)).primary).to.equal("node1");
    await sql(ADDRESS, "create table orders (id int)");
    await addRows();
    for (const node of NODES) await site.until(`the rows on ${node}`, async () => (await rowsOn(node)) === 1000);
    expect(await failures()).to.eql([]);
  });

  it("promotes the synchronous replica with every committed row when the primary's node dies", async () => {
    const before = await replication(2);
    lost = before.primary;
    await addRows();
    await site.cluster.lab.power("off", lost);

    expect((await replication(1)).primary).to.equal(before.synchronous);
    expect(site.cluster.lab.record.whole.has({ kind: "fencing", subject: lost })).to.equal(true);
    expect(await rowsOn(ADDRESS)).to.equal(2000);
    await addRows();
    for (const node of othersThan(lost)) {
      await site.until(`the new rows on ${node}`, async () => (await rowsOn(node)) === 3000);
    }
    expect(await failures()).to.eql([]);
  });

  it("keeps the old primary out until its data is copied afresh", async () => {
    await site.boot(lost);
    const failure = await site.until("its start to be refused", async () => (await failures())[0]);
    expect(failure).to.include({ node: lost, action: "start" });
    expect(JSON.stringify(failure)).to.include("PGSQL.lock");
    await site.systole("wait");

    await site.sh(lost, copyFrom(ADDRESS));
    await site.systole("resource", "cleanup", "pgsql");
    expect((await replication(2)).primary).to.not.equal(lost);
    expect(await rowsOn(lost)).to.equal(3000);
  });

  it("hands over to the synchronous replica when the primary's node goes on standby", async () => {
    const before = await replication(2);
    await site.systole("node", "standby", before.primary, "--no-wait");
    await site.until("the address to move", async () => (await site.holdersOf(ADDRESS)).join() === before.synchronous);
    await replication(1);
    expect(await rowsOn(ADDRESS)).to.equal(3000);
    expect(await failures()).to.eql([]);
  });

  it("stops the primary cleanly when its node is left without quorum", async () => {
    const { primary } = await replication(1);
    await site.systole("configure", "property", "quorum-timeout=8s");
    await Promise.all(othersThan(primary).map((node) => site.cluster.lab.power("off", node)));
    await site.until("the server to shut down", async () =>
      /state: +shut down$/m.test(await site.sh(primary, `LC_ALL=C ${BIN}/pg_controldata ${DATA}`)),
    );
    await site.until("the address to go", async () => (await site.holdersOf(ADDRESS)).length === 0);
    const log = () => site.sh(primary, `cat ${site.cluster.dirOf(primary)}/systole.log`);
    await site.until("the stop to end", async () => /stop of pgsql done in \d+ ms: quorum was lost/.test(await log()));
    expect(await log()).to.not.match(/(monitor|demote|stop) of pgsql failed/);
  });
});
