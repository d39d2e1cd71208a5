// Whether what the cluster runs accounts for a lock.
import { splitLane, type Overview } from "../overview.ts";
import { ownerOf, type Lock, type LockSite } from "./errands.ts";

export interface Verdict {
  /**
   * - `held`: its node runs the resource, or may.
   * - `lost`: its node is silent and not yet fenced.
   * - `passing`: it is being taken, taken over or released.
   * - `stale`: it is this cluster's, and its node is down or has stopped the resource.
   * - `foreign`: it is not this cluster's.
   */
  readonly standing: "held" | "lost" | "passing" | "stale" | "foreign";
  readonly why: string;
}

export function isAccountedFor({ standing }: Verdict): boolean {
  return standing !== "stale" && standing !== "foreign";
}

/** `beside` is all that was read with it. The overview must be newer than the reading. */
export function judgeLock(
  lock: Lock,
  beside: readonly Lock[],
  site: LockSite,
  overview: Overview,
  cluster: string,
): Verdict {
  if (lock.kind === "advisory") return { standing: "foreign", why: "systole takes no such lock" };
  // Addresses never identify nodes, so an image's users count as those of whoever has claimed it.
  const isUser = lock.kind === "writer" || lock.kind === "watcher";
  const title = isUser ? beside.find(({ kind }) => kind === "claim") : lock;
  const owner = title && ownerOf(title);
  if (owner && owner.cluster !== cluster) {
    return { standing: "foreign", why: `it is another cluster's (${owner.cluster})` };
  }
  const verdict: Verdict = owner
    ? judgeOwner(owner.node, splitLane(title.resource || site.resource).id, overview)
    : { standing: "foreign", why: isUser ? "no node has claimed the image" : "it names no node" };
  if (isAccountedFor(verdict)) return verdict;
  const step = stepAhead(overview, site.resource);
  return step === undefined ? verdict : { standing: "passing", why: `the cluster is waiting for ${step}` };
}

function judgeOwner(name: string, resource: string, { nodes }: Overview): Verdict {
  const node = nodes.find((member) => member.name === name);
  if (!node) return { standing: "stale", why: `${name} is not a member` };
  if (node.state === "lost") return { standing: "lost", why: `${name} is lost and not fenced, so it may still write` };
  if (node.holds.includes(resource)) return { standing: "held", why: `${resource} runs on ${name}` };
  if (node.state === "pending") return { standing: "passing", why: `${name} is joining, and has yet to probe` };
  return { standing: "stale", why: node.state === "offline" ? `${name} is down` : `${name} does not run ${resource}` };
}

function stepAhead({ resources }: Overview, id: string): string | undefined {
  const resource = resources.find((candidate) => candidate.id === id);
  return resource?.blocked === undefined ? resource?.waitingFor[0] : undefined;
}
