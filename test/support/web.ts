// The built `systole web`, on a free port of loopback.
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Installation } from "./cluster.ts";

export type Web = Awaited<ReturnType<typeof startWeb>>;

/** `args` are more flags, such as `--listen PORT` to come back on the same port. `url` ends in no slash. */
export async function startWeb(cluster: Installation, ...args: string[]) {
  // Being attached, it ends with the tests however they end.
  const child = cluster.spawn("web", "--json", "--attached", "--listen", "0", ...args);
  const exited = once(child, "exit");
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (printed += chunk));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const { url, port } = typeof line === "string" && line.endsWith("}") ? JSON.parse(line) : {};
  if (!url) throw new Error(`"systole web" did not start:\n${await exited.then(() => printed)}`);
  const tokenOf = async (...flags: string[]) => (await cluster.ok("web", "token", ...flags)).trim();
  const [adminToken, readerToken] = await Promise.all([tokenOf(), tokenOf("--read-only")]);
  return {
    url: url as string,
    port: port as number,
    pid: child.pid,
    adminToken,
    readerToken,
    /** All that it has printed. */
    output: () => printed,
    /** Gives the exit code. Safe to repeat. */
    async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
