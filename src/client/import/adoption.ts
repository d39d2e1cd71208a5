// Takes over what Pacemaker has left running. Maintenance mode is part of the same edit, so nothing starts or stops.
import { HIDDEN } from "../../cib/secrets.ts";
import type { ClusterStatus } from "../../cib/status.ts";
import type { Client, Receipt } from "../client.ts";
import { SystoleError } from "../errors.ts";
import { submit } from "../load.ts";
import { callAttribute } from "../local-daemon.ts";
import type { Members, Survey } from "./survey.ts";

export async function membersOf(client: Client): Promise<Members> {
  const { nodes } = await client.status();
  return { hosts: nodes.filter(({ witness }) => !witness).map(({ name }) => name), voters: nodes.length };
}

/** Returns once every node has probed every resource. */
export async function adopt(client: Client, { configuration, proposal, status }: Survey): Promise<Receipt> {
  const { hosts } = await membersOf(client);
  const missing = configuration.nodes.map(({ name }) => name).filter((name) => !hosts.includes(name));
  // What runs on a machine that nobody asks would be started a second time.
  if (missing.length > 0) {
    throw new SystoleError(
      "failed",
      `The cluster has no node ${missing.join(" or ")}; it has ${hosts.join(", ")}. ` +
        "Join each machine under its old name, or take it out of the file. Nothing was changed.",
    );
  }
  await requireOnline(client, status);
  // A fence device would fail only when it is needed.
  if (JSON.stringify(configuration).includes(JSON.stringify(HIDDEN))) {
    const remedy = 'Import what "cibadmin --query" prints, or write the real ones. Nothing was changed.';
    throw new SystoleError("invalid", `The file has ${HIDDEN} in place of passwords, as crmsh shows them. ${remedy}`);
  }
  const { receipt } = await submit(client, proposal, { force: true });
  if (status) await handOverAttributes(client, status);
  for (const { name, granted } of status?.tickets ?? []) {
    if (granted) await client.request({ type: "ticket", ticket: name, change: "grant" });
  }
  // Maintenance mode asks no agent by itself.
  await client.settle(await client.request({ type: "refresh" }));
  return receipt;
}

/** A node whose daemon is off counts as running nothing. Only Pacemaker's status can vouch for that. */
async function requireOnline(client: Client, status: ClusterStatus | undefined): Promise<void> {
  const idle = status?.nodes.filter(({ state }) => state === "offline").map(({ name }) => name) ?? [];
  const { nodes } = await client.freshStatus();
  const absent = nodes.filter(({ name, witness, state }) => !witness && state !== "online" && !idle.includes(name));
  if (absent.length === 0) return;
  throw new SystoleError(
    "failed",
    `Not online: ${absent.map(({ name }) => name).join(", ")}. What runs there would be started a second time. ` +
      'Run "systole cluster start" there, or import a CIB whose status has it as offline. Nothing was changed.',
  );
}

/** Without its promotion score a primary would be demoted, and without `pingd` a service would be stopped. */
async function handOverAttributes({ dir }: Client, { nodes }: ClusterStatus): Promise<void> {
  for (const node of nodes.filter(({ state }) => state === "online")) {
    for (const [name, value] of Object.entries(node.attributes)) {
      if (!name.startsWith("#") || name.startsWith("#health"))
        await callAttribute(dir, node.name, { type: "set", name, value });
    }
  }
}
