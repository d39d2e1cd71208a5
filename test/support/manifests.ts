// A local cluster for manifests: its volumes lie in a temporary directory, and a stand-in runs its containers.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startCluster } from "./cluster.ts";
import { tempDir } from "./temp.ts";

/** A container is a file, which a reboot removes. Its stop lasts for as long as the file `hold` exists. */
const podmanAgent = (hold: string) => `#!/bin/sh
state=$HA_RSCTMP/$OCF_RESKEY_name.running
case $1 in
  start) touch "$state" ;;
  stop) while [ -e '${hold}' ]; do sleep 0.05; done; rm -f "$state" ;;
  monitor) [ -e "$state" ] || exit 7 ;;
  *) exit 3 ;;
esac
`;

export async function startManifestCluster(nodes = 3) {
  const root = tempDir();
  const [volumes, agents, hold] = ["volumes", "agents", "hold"].map((name) => join(root, name));
  mkdirSync(join(agents, "heartbeat"), { recursive: true });
  writeFileSync(join(agents, "heartbeat/podman"), podmanAgent(hold), { mode: 0o755 });
  const cluster = await startCluster({ nodes, env: { SYSTOLE_AGENT_PATH: agents } });

  /** Saves a manifest with /srv/volumes moved, makes its directories, and gives its path. */
  const save = (name: string, text: string) => {
    for (const [, directory] of text.matchAll(/\/srv\/volumes\/([\w-]+)/g)) {
      mkdirSync(join(volumes, directory), { recursive: true });
    }
    writeFileSync(join(root, name), text.replaceAll("/srv/volumes", volumes));
    return join(root, name);
  };
  const input = (name: string, change = (text: string) => text) =>
    save(name, change(readFileSync(new URL(`../inputs/${name}`, import.meta.url), "utf8")));
  const get = async (...args: string[]) => JSON.parse(await cluster.ok("get", ...args, "-o", "json"));
  /** Of every object of those kinds, by name. */
  const phases = async (kinds: string) =>
    Object.fromEntries((await get(kinds, "-A")).items.map(({ metadata, status }) => [metadata.name, status.phase]));
  return Object.assign(cluster, { volumes, hold, save, input, get, phases });
}
