// Pacemaker's tools work on the live cluster, or on the file that `CIB_file` names. This is what the two have in common.
import type { Configuration } from "../cib/configuration.ts";
import type { Change, Client, ClientOptions, Receipt } from "./client.ts";
import { SystoleError } from "./errors.ts";
import type { Scene } from "./simulation.ts";

export interface CibAccess {
  /** The live cluster, for what a file cannot do. Undefined for a file. */
  readonly client: Client | undefined;
  /** A file's version is its `epoch`. */
  configuration(): Promise<{ readonly configuration: Configuration; readonly version: number }>;
  /** The configuration with the status. It reflects all that was acknowledged before, and waits for no agent. */
  scene(): Promise<Scene>;
  /** The whole CIB, as `cibadmin --query` prints it. */
  xml(): Promise<string>;
  /** All or nothing. `receipt` is the live cluster's, from which to wait. */
  edit(change: Change): Promise<Pick<Receipt, "version" | "changes" | "warnings"> & { readonly receipt?: Receipt }>;
  close(): void;
}

type Environment = Readonly<Record<string, string | undefined>>;

export async function openCib(env: Environment, options: ClientOptions): Promise<CibAccess> {
  // Whoever sets this counts on the live cluster being left alone.
  if (env.CIB_shadow) throw new SystoleError("usage", "CIB_shadow is not supported. Use CIB_file, on a copy.");
  if (env.CIB_file) return (await import("./cib-file.ts")).openCibFile(env.CIB_file);
  return liveCib(await (await import("./client.ts")).connect(options));
}

export function liveCib(client: Client): CibAccess {
  return {
    client,
    configuration: () => client.configuration(),
    scene: async () => (await import("./simulation.ts")).liveScene(client),
    async xml() {
      const { configuration, status } = await client.observe();
      return (await import("../formats/xml/status-print.ts")).printStatus(configuration, status);
    },
    async edit(change) {
      const receipt = await client.edit(change);
      return { ...receipt, receipt };
    },
    close: () => client.close(),
  };
}
