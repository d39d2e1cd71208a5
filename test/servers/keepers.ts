// The store's keepers of a cluster, in this process and without the rest of their daemons. The servers are real.
import { join } from "node:path";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { foundingLedger, type Ledger, type Site } from "../../src/cluster/ledger.ts";
import { StoreKeeper } from "../../src/daemon/store-keeper.ts";
import { installCredentials, newSecrets } from "../../src/servers/credentials.ts";
import { findRedisProcess, signal, waitForExit } from "../../src/servers/processes.ts";
import { prepareRedis } from "../../src/servers/redis.ts";
import { replicatedAddress, setName } from "../../src/servers/replicated.ts";
import { claimSite, copyAt, sentinelAt } from "../../src/servers/site.ts";
import { memberAccess } from "../../src/store/access.ts";
import { readAddress, writeAddress } from "../../src/store/address.ts";
import { Connection } from "../../src/store/connection.ts";
import { CopyLink } from "../../src/store/copy-link.ts";
import { SentinelLink } from "../../src/store/sentinel-link.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";

const CLUSTER = "test";
const EDITION = { version: 1, who: "test", at: 0, changes: [], configuration: emptyConfiguration() };

const everyMachine: Machine[] = [];
process.prependListener("exit", () => everyMachine.forEach((machine) => machine.signal("SIGKILL")));

export class Machine {
  readonly log: string[] = [];
  keeper: StoreKeeper | undefined;
  ledger: Ledger;

  constructor(
    readonly name: string,
    readonly dir: string,
    readonly site: Site,
  ) {
    everyMachine.push(this);
  }

  get access() {
    return memberAccess(join(this.dir, "credentials"));
  }

  get #ballot() {
    const life = this.ledger.members.find(({ name }) => name === this.name)?.life ?? 0;
    return { incarnation: life * 1e9, term: 0, candidate: null, ledger: this.ledger };
  }

  server(kind: "redis" | "sentinel") {
    return findRedisProcess(join(this.dir, kind));
  }

  get servers() {
    return [this.server("redis"), this.server("sentinel")].filter(Boolean);
  }

  async start() {
    const say = (message: string) => void this.log.push(message);
    const home = { dir: this.dir, name: this.name, address: readAddress(this.dir) };
    this.keeper = new StoreKeeper(home, this.#ballot, { info: say, warn: say });
    await this.keeper.start();
  }

  show(ledger: Ledger) {
    this.ledger = ledger;
    this.keeper?.show(this.#ballot);
  }

  async stop() {
    const { keeper } = this;
    this.keeper = undefined;
    await keeper?.stop();
  }

  /** The keeper finds its servers dead, and so hands nothing over. */
  async crash() {
    const { servers } = this;
    this.signal("SIGKILL");
    await Promise.all([this.stop(), ...servers.map((server) => waitForExit(server, 30_000))]);
  }

  signal(name: NodeJS.Signals) {
    for (const server of this.servers) signal(server, name);
  }

  async withCopy<T>(use: (link: CopyLink) => Promise<T>) {
    const link = new CopyLink(copyAt(this.site), this.access);
    return use(link).finally(() => link.close());
  }

  copy() {
    return this.withCopy((link) => link.state());
  }

  view() {
    const link = new SentinelLink(sentinelAt(this.site), this.access, setName(CLUSTER));
    return link.view().finally(() => link.close());
  }
}

export type Keepers = Awaited<ReturnType<typeof prepareKeepers>>;

/** `count` machines, none of them started, of which the first `founders` are members. One founder starts on loopback. */
export async function prepareKeepers(count: number, founders = count) {
  const [root, secrets] = [tempDir(), await newSecrets()];
  const machines: Machine[] = [];
  for (let i = 1; i <= count; i++) {
    const [name, dir] = [`node${i}`, join(root, `node "${i}"`)];
    machines.push(new Machine(name, dir, await claimSite(dir, "127.0.0.1")));
    await installCredentials(dir, secrets, { name, host: "127.0.0.1" });
  }
  const ledgerOf = (members: Machine[]) =>
    foundingLedger(
      members.map(({ name, site }) => ({ name, site })),
      EDITION,
    );
  const first = machines.slice(0, founders);
  for (const machine of machines) {
    const sites = first.map(({ site }) => site);
    machine.show(ledgerOf(first));
    writeAddress(machine.dir, replicatedAddress(machine.dir, CLUSTER, sites));
  }
  if (founders === 1) writeAddress(first[0].dir, { ...(await prepareRedis(first[0].dir)), cluster: CLUSTER });

  const connections: Connection[] = [];
  return {
    machines,
    password: secrets.password,
    ledgerOf,
    setMembers: (members: Machine[], told = machines) => told.forEach((machine) => machine.show(ledgerOf(members))),

    /** A connection such as that machine's daemon has. Each command is repeated until it succeeds. */
    connect(machine: Machine) {
      const connection = new Connection(readAddress(machine.dir), 500);
      connections.push(connection);
      const call = async (command: string, ...args: string[]) => {
        const attempt = async () => ({ reply: await connection.use((redis) => redis.call(command, ...args)) });
        return (await until(`${command} to succeed`, attempt)).reply;
      };
      return { connection, call };
    },

    /** The primary, once it is followed by the rest of `among`, and named by all their Sentinels. */
    settled: (among = machines) =>
      until("one primary that all follow", async () => {
        const copies = await Promise.all(among.map((machine) => machine.copy()));
        const views = await Promise.all(among.map((machine) => machine.view()));
        const primary = among[copies.findIndex(({ leader }) => !leader)];
        const port = primary.site.storePort;
        const following = copies.filter(({ leader, isLinked }) => leader?.port === port && isLinked);
        const isNamed = views.every((view) => view.primary.port === port && view.epoch > 0 && !view.isTentative);
        const { followerCount } = copies[among.indexOf(primary)];
        return isNamed && following.length === among.length - 1 && followerCount >= following.length && primary;
      }).catch((error) => {
        throw new Error(
          `${error.message}\n${machines.map(({ name, log }) => `${name}: ${log.join("\n  ")}`).join("\n")}`,
        );
      }),

    async close() {
      for (const connection of connections) connection.close();
      await Promise.all(machines.map((machine) => machine.crash()));
    },
  };
}
