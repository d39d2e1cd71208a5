import { type CibAccess, liveCib, openCib } from "../client/cib-access.ts";
import { connect, type Client } from "../client/client.ts";
import { resolveDir } from "../client/directory.ts";
import { NOTHING_CHANGED } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import type { Pending } from "../client/pending.ts";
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
  /** No flag: present under the name `crm`, which honours `CIB_file` and is silent on success. `settles` is its -w. */
  readonly crm?: { readonly settles: boolean };
  /** No flag: where a shell or a script gathers what `configure` changes. */
  readonly pending?: Pending;
  /** No flag: how a shell, which holds the terminal, puts a question. */
  readonly ask?: (question: string) => Promise<boolean>;
  /** No flag: a shell's Ctrl-C. */
  readonly signal?: AbortSignal;
}

/** What a command has to work with. */
export class Context<Own extends object = object> {
  readonly options: GlobalOptions & Own;
  readonly dir: string;
  readonly output: Output;
  #client: Client | undefined;
  #file: CibAccess | undefined;

  constructor(options: GlobalOptions & Own) {
    this.options = options;
    this.dir = resolveDir(options.dir);
    this.output = new Output(options);
  }

  /** Connects on first use. The connection is closed when the command ends. */
  async client(): Promise<Client> {
    const offline = this.#offlineVariable();
    if (offline) throw new SystoleError("usage", `This command needs the live cluster, and ${offline} is set.`);
    return (this.#client ??= await connect({
      dir: this.dir,
      timeoutMs: this.options.timeout,
      dryRun: this.options.dryRun,
      signal: this.options.signal,
      log: (message) => {
        this.output.detail(message);
      },
      onProgress: (message) => {
        this.output.progress(message);
      },
    }));
  }

  /** For what can be done to a file as well as to the cluster. */
  async cib(): Promise<CibAccess> {
    const offline = this.#offlineVariable() !== undefined && !this.options.dryRun;
    return offline ? (this.#file ??= await openCib(process.env, {})) : liveCib(await this.client());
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
    const { force, yes, dryRun, ask = process.stdin.isTTY ? askAtTerminal : undefined } = this.options;
    if (force || yes || dryRun || ask === undefined) return;
    if (!(await ask(question))) throw new SystoleError("failed", "Not confirmed. Nothing was changed.");
  }

  async close(): Promise<void> {
    this.#client?.close();
    this.#file?.close();
    await this.output.flush();
  }

  #offlineVariable(): string | undefined {
    return this.options.crm && ["CIB_file", "CIB_shadow"].find((name) => process.env[name]);
  }
}

async function askAtTerminal(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => {
      resolve("");
    });
    terminal.question(`${question} [y/N] `, resolve);
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
