// Removes a member for good.
import { connect } from "../client/client.ts";
import { SystoleError } from "../client/errors.ts";
import { awaited, type Sighting } from "../client/lookout.ts";
import type { Overview } from "../cluster/overview.ts";
import { obstacleToRemoval } from "../cluster/removal.ts";
import { isNewer, type Revision } from "../cluster/revision.ts";
import { readIdentity } from "../daemon/founding.ts";
import { findDaemon } from "../daemon/presence.ts";
import { retireNode } from "../daemon/retirement.ts";
import { Pending, until, withLookout, type Patience } from "./patience.ts";
import { exclusively, openNode, type Resident } from "./premises.ts";
import { serviceFor } from "./running.ts";

/** Returns once the cluster has marked the node as departing. */
export async function askToLeave(dir: string, node: string, { deadline }: Patience): Promise<Revision> {
  const client = await connect({ dir });
  return (await client.request({ type: "dismiss", node }, deadline).finally(() => client.close())).seenFrom;
}

/** Gives the cluster without the node, unless that was this one, which can no longer look. */
export async function leaveCluster(dir: string, node: string, patience: Patience): Promise<Overview | undefined> {
  const self = openNode(dir);
  const wasThisNode = node === self.name;
  const seenFrom = await askToLeave(dir, node, patience);
  const overview = await withLookout(self.address, (lookout) =>
    until(
      patience,
      async () =>
        wasThisNode && readIdentity(dir)?.dismissed ? undefined : judge(await lookout.look(), node, seenFrom),
      `${node} stays marked to leave, and is removed as soon as it is down.`,
    ),
  );
  if (!wasThisNode) return overview;
  await moveOut(self, patience);
  return undefined;
}

function judge(sighting: Sighting, name: string, seenFrom: Revision): Overview | Pending {
  if (sighting.type !== "overview" || sighting.overview.controller === null || isNewer(seenFrom, sighting.revision)) {
    return new Pending(awaited(sighting));
  }
  const { overview } = sighting;
  const node = overview.nodes.find((candidate) => candidate.name === name);
  // One that is not departing is a successor of that name.
  if (node?.departing === undefined) return overview;
  const obstacle = obstacleToRemoval(overview, name);
  if (obstacle !== undefined) throw new SystoleError("failed", `${obstacle} It stays marked to leave.`);
  if (node.state === "lost" || node.condemned) return new Pending(`${name} to be fenced`);
  if (node.holds.length > 0) return new Pending(`${node.holds.join(", ")} to leave ${name}`);
  return new Pending(`the other members to store a ledger without ${name}`);
}

/** A daemon that runs clears the directory itself. */
async function moveOut(self: Resident, patience: Patience): Promise<void> {
  const { dir, name } = self;
  await until(patience, () => findDaemon(dir) && new Pending(`the daemon of ${name} to exit`));
  const service = serviceFor(dir);
  service.stop();
  service.disable();
  await exclusively(dir, () => retireNode(dir, self));
}
