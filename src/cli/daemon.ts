import type { Command } from "commander";
import { SystoleError } from "../client/errors.ts";
import { hasSite, rememberSite } from "../web/memory.ts";
import { addCommand } from "./command.ts";
import { readWebFlags, WEB_FLAGS, type NodeWebFlags } from "./web-flags.ts";

export function registerDaemon(program: Command): void {
  addCommand<{ name?: string; store?: string; quiet?: boolean } & NodeWebFlags>(program, {
    usage: "daemon",
    summary: "Run one node in the foreground",
    hasDryRun: true,
    details: "In an empty directory it founds a cluster of one. SIGTERM or SIGINT shuts it down cleanly.",
    options: {
      "--name <name>": "the name of a new node (default: the host name)",
      "--store <url>": "use this Redis or Sentinel set, and run none (default: $SYSTOLE_STORE_URL)",
      "-q, --quiet": "print only errors; systole.log still gets everything",
      ...WEB_FLAGS,
    },
    examples: ["systole daemon --dir /var/lib/systole --name alpha", "systole daemon --web 7393"],
    async run(context) {
      const { dir, options } = context;
      const { remember } = await readWebFlags(options);
      if (options.dryRun) return context.sayInstead(`run the node in ${dir}, and found a cluster if none is there`);
      const storeUrl = options.store ?? (process.env.SYSTOLE_STORE_URL || undefined);
      // Agents inherit the environment, and have no business with the store's password.
      delete process.env.SYSTOLE_STORE_URL;
      // Nor have those who run ps.
      if (options.store !== undefined) process.title = `systole daemon --dir ${dir}`;
      const { runDaemon } = await import("../daemon/main.ts");
      const ending = new AbortController();
      let web: Promise<void> | undefined;
      const onMovedIn = (warn: (message: string) => void): void => {
        if (remember !== undefined) rememberSite(dir, remember);
        if (!hasSite(dir)) return;
        web = import("../web/supervisor.ts").then(({ superviseWeb }) => superviseWeb(dir, warn, ending.signal));
      };
      try {
        const { name, verbose = false, quiet } = options;
        await runDaemon({ dir, name, storeUrl, verbose, quiet, onMovedIn });
      } catch (error) {
        // The daemon is a bundle of its own, so its errors are known by name rather than by class.
        throw error instanceof Error && error.name === "DaemonError"
          ? new SystoleError("failed", error.message)
          : error;
      } finally {
        ending.abort();
        await web;
      }
    },
  });
}
