// Pacemaker's tools work on the live cluster, or on the file that `CIB_file` names. This is what the two have in common.
import type { Configuration } from "../cib/configuration.ts";
import type { Change, Client, ClientOptions, Receipt } from "./client.ts";
import { resolveDir } from "./directory.ts";
import { SystoleError } from "./errors.ts";
import { viewIfAlone } from "./local-daemon.ts";
import type { Scene } from "./simulation/scene.ts";

export type Edited = Pick<Receipt, "version" | "changes" | "warnings"> & { readonly receipt?: Receipt };

export interface CibAccess {
  /** The live cluster, for what a file cannot do. Undefined for a file, and for an agent on a node without quorum. */
  readonly client: Client | undefined;
  /** A file's version is its `epoch`. */
  configuration(): Promise<{ readonly configuration: Configuration; readonly version: number }>;
  /**
   * The configuration with the status. It reflects all that was acknowledged before, and waits for no agent.
   * Without quorum, the status is the last known.
   */
  scene(): Promise<Scene>;
  /** The whole CIB, as `cibadmin --query` prints it. */
  xml(): Promise<string>;
  /** All or nothing. `receipt` is the live cluster's, from which to wait. `lenient` lets slips in. */
  edit(change: Change, lenient?: boolean): Promise<Edited>;
  close(): void;
}

type Environment = Readonly<Record<string, string | undefined>>;

export async function openCib(env: Environment, options: ClientOptions): Promise<CibAccess> {
  // Whoever sets this counts on the live cluster being left alone.
  if (env.CIB_shadow) throw new SystoleError("usage", "CIB_shadow is not supported. Use CIB_file, on a copy.");
  if (env.CIB_file) return (await import("./cib-file.ts")).openCibFile(env.CIB_file);
  const alone = env.OCF_RESOURCE_INSTANCE && (await viewIfAlone(resolveDir(options.dir, env)));
  if (alone) return (await import("./cib-alone.ts")).aloneCib(alone);
  return liveCib(await (await import("./client.ts")).connect(options));
}

export function liveCib(client: Client): CibAccess {
  return {
    client,
    configuration: () => client.configuration(),
    scene: () => latestScene(client),
    async xml() {
      const { status } = await latestScene(client);
      return (await import("./cib-xml.ts")).printEdition(await client.storedConfiguration(), status);
    },
    async edit(change, lenient) {
      const receipt = await client.edit(change, undefined, lenient);
      return { ...receipt, receipt };
    },
    close: () => client.close(),
  };
}

async function latestScene(client: Client): Promise<Scene> {
  const overview = await client.status();
  if (overview.quorum) return (await import("./simulation/scene.ts")).liveScene(client);
  const { configuration } = await client.storedConfiguration();
  const status = (await import("./last-known.ts")).lastKnownStatus(overview);
  return { configuration, status, now: Date.now(), warnings: [] };
}
