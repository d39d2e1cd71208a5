import { connect, type Client } from "../client/client.ts";
import { resolveDir } from "../client/directory.ts";
import { NOTHING_CHANGED } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import { Output } from "./output.ts";

/** The flags that every command takes, before or after its name. */
export interface GlobalOptions {
  readonly dir?: string;
  readonly json?: boolean;
  /** In milliseconds. */
  readonly timeout?: number;
  readonly verbose?: boolean;
  /** True after --wait, false after --no-wait. */
  readonly wait?: boolean;
  readonly dryRun?: boolean;
  readonly force?: boolean;
  readonly yes?: boolean;
}

/** What a command has to work with. */
export class Context<Own extends object = object> {
  readonly options: GlobalOptions & Own;
  readonly dir: string;
  readonly output: Output;
  #client: Client | undefined;

  constructor(options: GlobalOptions & Own) {
    this.options = options;
    this.dir = resolveDir(options.dir);
    this.output = new Output(options);
  }

  /** Connects on first use. The connection is closed when the command ends. */
  async client(): Promise<Client> {
    return (this.#client ??= await connect({
      dir: this.dir,
      timeoutMs: this.options.timeout,
      dryRun: this.options.dryRun,
      log: (message) => {
        this.output.detail(message);
      },
      onProgress: (message) => {
        this.output.progress(message);
      },
    }));
  }

  /** For commands that edit the configuration, and wait only under --wait. */
  async settleIfAsked(): Promise<void> {
    if (this.options.wait === true) await (await this.client()).settle();
  }

  /** Ends the dry run of a command that has no forecast. `change` completes "This would". */
  async sayInstead(change: string): Promise<void> {
    this.output.result({ dryRun: true, changes: [change] }, [`This would ${change}.`, NOTHING_CHANGED]);
    await this.output.flush();
  }

  /** Throws unless the user agrees. A script, which has no terminal, is not asked. */
  async confirm(question: string): Promise<void> {
    if (this.options.force || this.options.yes || this.options.dryRun || !process.stdin.isTTY) return;
    const { createInterface } = await import("node:readline");
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await new Promise<string>((resolve) => {
      terminal.once("close", () => {
        resolve("");
      });
      terminal.question(`${question} [y/N] `, resolve);
    });
    terminal.close();
    if (!/^y(es)?$/i.test(answer.trim())) throw new SystoleError("failed", "Not confirmed. Nothing was changed.");
  }

  async close(): Promise<void> {
    this.#client?.close();
    await this.output.flush();
  }
}
