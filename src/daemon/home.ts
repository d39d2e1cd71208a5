// Takes possession of a node's directory, founding a cluster of one if it is empty.
import { existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { NodeName } from "../cib/configuration.ts";
import { bootId } from "../runtime/host.ts";
import { prepareRedis } from "../servers/redis.ts";
import { faultInStoreUrl, readAddress, writeAddress, type StoreAddress } from "../store/address.ts";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";
import { hasBallot, loadBallot } from "./ballot-file.ts";
import { DaemonError, PermanentError } from "./errors.ts";
import { foundNode, newClusterId, readIdentity, SYSTEM_DIR, writeIdentity, type Identity } from "./founding.ts";
import { announceDaemon, lockDirectory } from "./presence.ts";
import { dismissalOf, retireNode } from "./retirement.ts";

export interface HomeOptions {
  readonly dir: string;
  readonly name?: string;
  readonly storeUrl?: string;
}

export interface Home extends Identity {
  readonly dir: string;
  readonly address: StoreAddress;
  /** Emptied at boot. */
  readonly runDir: string;
  readonly rscTmp: string;
  readonly varRun: string;
}

export async function moveIn(options: HomeOptions): Promise<Home> {
  const { dir, name, storeUrl } = options;
  checkOptions(options);
  checkMachine(dir);
  makePrivateDir(dir);
  if (!lockDirectory(dir))
    throw new DaemonError(`A daemon is already running in ${dir}. Stop it, or use another --dir.`);
  announceDaemon(dir);
  const found = readIdentity(dir);
  if (found?.dismissed) {
    // The daemon that learnt of it may have died before it had erased the credentials.
    await retireNode(dir, found);
    throw new PermanentError(dismissalOf(found));
  }
  if (!found) await foundAlone(options);

  let [identity, address] = [readIdentity(dir), readAddress(dir)];
  if (!identity || !address) throw new PermanentError(`${dir} has lost its store.json. Restore it from a copy.`);
  if (name !== undefined && name !== identity.name) {
    throw new DaemonError(
      `${dir} belongs to the node ${identity.name}, not ${name}. Leave out --name, or use another --dir.`,
    );
  }
  // The store holds nothing that the node cannot put back, so it can be swapped for another.
  if (storeUrl !== undefined && storeUrl !== address.url) {
    [identity, address] = [
      { ...identity, ownsStore: false },
      { cluster: address.cluster, url: storeUrl },
    ];
    writeAddress(dir, address);
    writeIdentity(dir, identity);
  }

  const runDir = join(dir, "run");
  emptyAfterBoot(runDir);
  // The machine's own node shares Pacemaker's places, where the agents of running services have left their state.
  const [rscTmp, varRun] =
    dir === SYSTEM_DIR ? ["/run/resource-agents", "/var/run"] : [join(runDir, "resource-agents"), join(runDir, "var")];
  if (dir !== SYSTEM_DIR) for (const path of [rscTmp, varRun]) makePrivateDir(path);
  return { ...identity, dir, address, runDir, rscTmp, varRun };
}

function checkOptions({ dir, name, storeUrl }: HomeOptions): void {
  if (name !== undefined && !NodeName.safeParse(name).success) {
    throw new DaemonError(`${JSON.stringify(name)} cannot be a node's name. Use letters, digits, ".", "-" and "_".`);
  }
  const fault = storeUrl === undefined ? undefined : faultInStoreUrl(storeUrl);
  if (fault !== undefined) throw new DaemonError(fault);
  if (!readIdentity(dir) && !hasBallot(dir) && readAddress(dir)) {
    throw new DaemonError(`${dir} holds a local cluster, not a node. Run "systole local up", or use another --dir.`);
  }
}

/** A local node's fence ends only the processes of its machine, and would confirm while a daemon outside it lives. */
function checkMachine(dir: string): void {
  const isLocalNode = existsSync(join(dir, "machine")) && existsSync(join(dir, "anchors"));
  if (!isLocalNode) return;
  const machine = realpathSync(dir);
  if (process.env.SYSTOLE_LOCAL_MACHINE === machine) return;
  const remedy = `Run "systole local boot ${basename(machine)} --dir ${dirname(machine)}".`;
  throw new DaemonError(`${dir} is part of a local cluster, which could not fence a daemon started by hand. ${remedy}`);
}

async function foundAlone({ dir, name = hostname().split(".")[0] ?? "", storeUrl }: HomeOptions): Promise<void> {
  if (hasBallot(dir) && loadBallot(dir).incarnation > 0) {
    throw new PermanentError(`${dir} holds a ledger, but has lost its node.json. Restore it from a copy.`);
  }
  checkOptions({ dir, name });
  const url = storeUrl ?? (await prepareRedis(dir)).url;
  foundNode(dir, {
    name,
    members: [{ name }],
    address: { url, cluster: newClusterId() },
    ownsStore: storeUrl === undefined,
  });
}

/** Agents take a file here to mean that their service runs, which no longer holds after a reboot. */
function emptyAfterBoot(runDir: string): void {
  const [stamp, thisBoot] = [join(runDir, "boot-id"), `${bootId()}\n`];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === thisBoot) return;
  rmSync(runDir, { recursive: true, force: true });
  makePrivateDir(runDir);
  replacePrivateFile(stamp, thisBoot, { flush: false });
}
