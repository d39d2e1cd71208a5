// Carries out a line of commands that `explain` offers, on a cluster in memory.
import { withValue } from "../../src/cib/attributes.ts";
import { removeObjects, setMeta, setNodeAttribute } from "../../src/cib/edits.ts";
import { primitiveIdOf } from "../../src/cib/resources.ts";
import { clearResource } from "../../src/client/moves.ts";
import { promoteResources, setSwitch, startResources } from "../../src/client/resources.ts";
import { poweredOff } from "../../src/client/simulation/effects.ts";
import type { Scene } from "../../src/client/simulation/scene.ts";

export async function applyRemedy(scene: Scene, line: string): Promise<Scene> {
  let { configuration, status } = scene;
  const client = {
    deadline: () => undefined,
    edit: async (change) => void (configuration = await change(configuration)),
  } as never;
  const changeNodes = (name, change) => {
    status = {
      ...status,
      nodes: status.nodes.map((node) => ((name ?? node.name) === node.name ? { ...node, ...change(node) } : node)),
    };
  };
  const unset = (name, key) => {
    configuration = setNodeAttribute(configuration, name, key, undefined);
    changeNodes(name, ({ attributes }) => ({ attributes: { ...attributes, [key]: "off" } }));
  };
  const forget = (id, change) =>
    changeNodes(undefined, ({ instances }) => ({
      instances: instances.map((record) =>
        primitiveIdOf(record.resource) === id ? { ...record, ...change(record) } : record,
      ),
    }));
  const grant = (name) => {
    const others = (status.tickets ?? []).filter((ticket) => ticket.name !== name);
    status = { ...status, tickets: [...others, { name, granted: true, standby: false, wasGranted: true }] };
  };
  const commands = {
    "resource start": (id) => startResources(client, [id]),
    "resource promote": (id) => promoteResources(client, [id]),
    "resource manage": (id) => setSwitch(client, [id], "is-managed", true),
    "resource maintenance": (id) => setSwitch(client, [id], "maintenance", false),
    "resource clear": (id) => clearResource(client, id),
    "resource meta": (id, _, name, value) => (configuration = setMeta(configuration, id, name, value)),
    "resource cleanup": (id) => forget(id, () => ({ failed: undefined, failures: [] })),
    "resource refresh": (id, node) =>
      node
        ? changeNodes(node, (each) => ({ ...poweredOff(each), locks: [] }))
        : forget(id, () => ({ role: "Stopped" })),
    "node online": (node) => unset(node, "standby"),
    "node ready": (node) => unset(node, "maintenance"),
    "node clearstate": (node) => changeNodes(node, poweredOff),
    "node status-attr": (node, _, name, value) =>
      changeNodes(node, ({ attributes }) => ({ attributes: { ...attributes, [name]: value } })),
    "node utilization": (node, _, name, value) => {
      const nodes = configuration.nodes.map((entry) =>
        entry.name === node ? { ...entry, utilization: withValue(entry.utilization, name, value) } : entry,
      );
      configuration = { ...configuration, nodes };
    },
    "cluster start": () => {
      const named = [...line.matchAll(/run it on ([^\s;]+)/g)].map(([, name]) => name);
      if (named.includes("the")) status = { ...status, quorum: true };
      for (const name of named) changeNodes(name, (node) => ({ ...poweredOff(node), state: "online", locks: [] }));
    },
    "ticket grant": grant,
    "ticket activate": grant,
    "configure delete": (id) => ({ configuration } = removeObjects(configuration, [id])),
    "configure property": (pair) =>
      (configuration = {
        ...configuration,
        properties: withValue(configuration.properties, ...(pair.split("=") as [string, string])),
      }),
    "configure location": (id, resource, _, node) => {
      const location = { kind: "location" as const, id, resource, node, score: 0, rules: [] };
      configuration = { ...configuration, constraints: [...configuration.constraints, location] };
    },
  };
  for (const command of line.split("  # ")[0].split(" && ")) {
    const [, level, verb, ...words] = command.split(" ");
    const run = commands[`${level} ${verb}`];
    if (!run) throw new Error(`no such remedy: ${command}`);
    await run(...words);
  }
  return { ...scene, configuration, status };
}
