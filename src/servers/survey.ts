// Asks several of the store's servers side by side. Those that do not answer are left out.
import type { Site } from "../cluster/ledger.ts";
import { CopyLink, type CopyState } from "../store/copy-link.ts";
import { StoreError } from "../store/caller.ts";
import type { SentinelView } from "../store/opinion.ts";
import { SentinelLink } from "../store/sentinel-link.ts";
import type { Endpoint } from "../store/sentinel-set.ts";
import { setName, type Post } from "./replicated.ts";
import { sentinelAt } from "./site.ts";

export interface CopyReport extends CopyState {
  readonly endpoint: Endpoint;
}

export interface SentinelReport extends SentinelView {
  readonly site: Site;
}

export async function askSentinels({ access, cluster }: Post, sites: readonly Site[]): Promise<SentinelReport[]> {
  const ask = async (site: Site): Promise<SentinelReport> => {
    const link = new SentinelLink(sentinelAt(site), access, setName(cluster));
    return { site, ...(await link.view().finally(() => link.close())) };
  };
  return answersTo(sites.map(ask));
}

export async function askCopies(post: Post, copies: readonly Endpoint[]): Promise<CopyReport[]> {
  return answersTo(
    copies.map((endpoint) => withCopy(post, endpoint, async (link) => ({ endpoint, ...(await link.state()) }))),
  );
}

export async function withCopy<T>({ access }: Post, copy: Endpoint, use: (link: CopyLink) => Promise<T>): Promise<T> {
  const link = new CopyLink(copy, access);
  return use(link).finally(() => link.close());
}

async function answersTo<T>(questions: readonly Promise<T>[]): Promise<T[]> {
  return (await Promise.allSettled(questions)).flatMap((result) => {
    if (result.status === "fulfilled") return [result.value];
    if (result.reason instanceof StoreError) return [];
    throw result.reason;
  });
}
