import { expect } from "chai";
import { NODES, othersThan } from "../machines/cluster.ts";
import { useSite } from "./site.ts";

const ADDRESS = "10.200.0.101";
const OWN_DIRS = ["/etc/redis", "/var/lib/redis", "/var/log/redis", "/run/redis"];

// This follows docs/databases.md.
const INSTALL = `
  printf '%s\\n' 'dir /var/lib/redis' 'logfile /var/log/redis/redis-server.log' 'requirepass sesame' \
    'masterauth sesame' 'repl-diskless-sync-delay 0' >/etc/redis/redis.conf
  chown -R redis: ${OWN_DIRS.join(" ")}`;

describe("Redis under the stock redis agent", function () {
  const site = useSite(this, "Debian's redis-server", OWN_DIRS);
  const redis = (host: string, ...commands: string[]) =>
    site.sh("bridge", `echo '${commands.join("\n")}' | REDISCLI_AUTH=sesame timeout 5 redis-cli -h ${host}`);
  const failures = async () => (await site.resource("redis")).failures;

  /** Gives the node that has the address, once these follow it. */
  const primaryOf = (nodes: string[]) =>
    site.until(`one of ${nodes.join(", ")} to lead the others`, async () => {
      const [primary, ...others] = await site.holdersOf(ADDRESS);
      expect(others).to.eql([]);
      expect(primary).to.be.oneOf(nodes);
      expect(await redis(primary, "ROLE")).to.match(/^master/);
      for (const replica of nodes.filter((node) => node !== primary)) {
        expect(await redis(replica, "ROLE")).to.include(`slave\n${primary}\n6379\nconnected`);
      }
      return primary;
    });

  /** Replication is asynchronous, so a write is safe only once it has arrived. */
  async function write(key: string, nodes: string[]) {
    await site.until("the write to be taken", async () => (await redis(ADDRESS, `SET ${key} yes`)) === "OK");
    for (const node of nodes)
      await site.until(`${key} on ${node}`, async () => (await redis(node, `GET ${key}`)) === "yes");
  }

  before("install it", () => Promise.all(NODES.map((node) => site.sh(node, INSTALL))));

  let lost: string;

  it("promotes one node, and the others replicate it", async () => {
    await site.loadExample("redis.crm");
    await primaryOf(NODES);
    await write("before", NODES);
    expect(await failures()).to.eql([]);
  });

  it("promotes a replica with the data when the primary's node dies", async () => {
    lost = await primaryOf(NODES);
    await site.cluster.lab.power("off", lost);
    await primaryOf(othersThan(lost));
    expect(site.cluster.lab.record.whole.has({ kind: "fencing", subject: lost })).to.equal(true);
    expect(await redis(ADDRESS, "GET before")).to.equal("yes");
    await write("after", othersThan(lost));
    expect(await failures()).to.eql([]);
  });

  it("takes the old primary back as a replica", async () => {
    await site.boot(lost);
    expect(await primaryOf(NODES)).to.not.equal(lost);
    await site.systole("wait");
    expect(await primaryOf(NODES)).to.not.equal(lost);
    expect(await redis(lost, "MGET before after")).to.equal("yes\nyes");
    expect(await failures()).to.eql([]);
  });

  it("hands over when the primary's node goes on standby", async () => {
    const old = await primaryOf(NODES);
    await site.systole("node", "standby", old, "--no-wait");
    await primaryOf(othersThan(old));
    expect(await redis(ADDRESS, "MGET before after")).to.equal("yes\nyes");
    expect(await failures()).to.eql([]);
  });
});
