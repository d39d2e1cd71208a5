// Three machines of a lab as a site has them: known by name, fenced, and each with its own copy of a service's files.
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type LabCluster, NODES, openCluster } from "../machines/cluster.ts";
import { addressOf, type Place } from "../machines/lab.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";

const PATIENCE_MS = 180_000;
const HOSTS = ["127.0.0.1 localhost", ...NODES.map((node) => `${addressOf(node)} ${node}`), ""].join("\n");
// Databases keep the machine busy, which must get nobody fenced.
const BACKDROP = `primitive power stonith:fence_lab params pcmk_host_list="${NODES.join(" ")}"
property node-timeout=8s quorum-timeout=60s`;

export class Site {
  cluster: LabCluster;

  /** Runs a script on a machine, or on the network beside them, and gives its output. */
  async sh(place: Place, script: string): Promise<string> {
    return (await this.cluster.lab.ok(place, ["sh", "-ec", script])).trim();
  }

  /** Runs `systole` on a machine that is on. */
  systole(...args: string[]): Promise<string> {
    return this.cluster.ok(this.#anyNode(), args);
  }

  async loadExample(name: string): Promise<void> {
    const text = readFileSync(new URL(`../../cib/examples/${name}`, import.meta.url), "utf8");
    await this.cluster.ok(this.#anyNode(), ["configure", "load", "update", "-", "--no-wait"], text);
  }

  async resource(id: string) {
    return (await this.cluster.status(this.#anyNode())).resources.find((resource) => resource.id === id);
  }

  /** The machines that have an address, by their kernels' word. */
  async holdersOf(address: string): Promise<string[]> {
    const listed = await Promise.all(
      NODES.map((node) => this.sh("bridge", `ip -n ${node} address show to ${address}`)),
    );
    return NODES.filter((_, index) => listed[index] !== "");
  }

  /** Each check starts processes, so they are spaced out. */
  until<T>(description: string, check: () => Promise<T>) {
    const pause = () => new Promise((resolve) => setTimeout(resolve, 400));
    return until(description, () => pause().then(check), PATIENCE_MS);
  }

  async boot(node: string): Promise<void> {
    await this.cluster.lab.power("on", node);
    await this.cluster.ok(node, ["cluster", "start"]);
  }

  #anyNode(): string {
    return NODES.find((node) => this.cluster.lab.record.isOn(node));
  }
}

/** One site for the tests of a suite, which follow one another on it. A test that fails leaves its logs behind. */
export function useSite(suite: Mocha.Suite, need: Parameters<typeof needs>[1], ownDirs: string[] = []): Site {
  const site = new Site();
  suite.timeout(3 * PATIENCE_MS).bail(true);
  suite.beforeAll(async function () {
    needs(this, "root", "namespaces", "resource-agents", need);
    site.cluster = await openCluster();
    const { lab } = site.cluster;
    lab.write("hosts", HOSTS);
    await site.sh("bridge", "chmod 644 /run/lab/hosts; mount --bind /run/lab/hosts /etc/hosts");
    // The lab's /run starts empty.
    for (const dir of ownDirs.filter((dir) => dir.startsWith("/run/"))) await site.sh("bridge", `mkdir ${dir}`);
    lab.setOwnDirs(ownDirs);
    await site.cluster.found();
    await site.cluster.load(BACKDROP);
  });
  suite.afterEach(function () {
    if (this.currentTest.state !== "failed") return;
    const dir = mkdtempSync(join(tmpdir(), "systole-site-"));
    site.cluster.keepLogs(dir);
    console.error(`The record and the logs are in ${dir}`);
  });
  suite.afterAll(() => site.cluster?.lab.close());
  return site;
}
