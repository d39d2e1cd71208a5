// Runs the alert agents of one node. They have no lane, and a daemon that restarts does not wait for them.
import { join, resolve } from "node:path";
import type { AgentResult } from "../cib/status.ts";
import { baseVariables, type Variables } from "./environment.ts";
import { type Command, execute } from "./execute.ts";
import { OutputPipes } from "./output-pipes.ts";
import { presentable, printable, resultOf } from "./result.ts";

export interface AlertCall {
  readonly path: string;
  readonly variables: Variables;
  readonly timeoutMs: number;
}

export class AlertAgents {
  readonly #env: Variables;
  readonly #pipes: OutputPipes;

  /** `dir` is the node's directory, through which the cluster's tools find its daemon. */
  constructor(dir: string, runDir: string) {
    this.#env = { ...baseVariables(process.env), SYSTOLE_DIR: resolve(dir) };
    this.#pipes = new OutputPipes(join(runDir, "alert-pipes"), this.#env);
  }

  /** The reason of a failure is the last line that the agent wrote to standard error, without secrets. */
  async run({ path, variables, timeoutMs }: AlertCall): Promise<AgentResult> {
    const env = { ...this.#env, ...variables };
    const command: Command = { file: path, args: [], env, timeoutMs, capture: "stderr" };
    const { exit, output } = await execute(command, this.#pipes);
    // A webhook's address is often its only password, and programs like to quote what they could not reach.
    const { CRM_alert_recipient: recipient = "" } = variables;
    const secrets = recipient.includes("://") ? { ...variables, recipient_secret: recipient } : variables;
    const said = printable(output.lastLines.join("\n"), secrets).split("\n").at(-1) ?? "";
    return presentable(resultOf(command, exit, said), secrets);
  }
}
