// Runs the agents of one node.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Agent } from "../cib/configuration.ts";
import type { AgentCall, FenceCall } from "../cib/definition.ts";
import type { Reloading } from "../cib/metadata.ts";
import { OCF } from "../cib/ocf.ts";
import type { AgentResult } from "../cib/status.ts";
import { makePrivateDir, PRIVATE_FILE } from "../system/private-files.ts";
import { baseVariables, callVariables, type Variables } from "./environment.ts";
import { type Command, execute, type Execution } from "./execute.ts";
import { fenceArguments, fenceArgumentsAgainst, fenceInput, fenceResult } from "./fence-protocol.ts";
import { objectionTo, type Reply } from "./fence-reach.ts";
import type { ProcessIdentity } from "./host.ts";
import { invocationOf } from "./invocation.ts";
import { Notes } from "./notes.ts";
import { OutputPipes } from "./output-pipes.ts";
import { monotonicMs } from "./processes.ts";
import { Reloadings } from "./reloadings.ts";
import { missing, presentable, printable, resultOf } from "./result.ts";
import { type Environment, explainAbsence, locate } from "./search-path.ts";
import { SpareGate } from "./spare-gate.ts";
import { Turnstile } from "./turnstile.ts";

export interface RunnerOptions {
  readonly node: string;
  /** The cluster's id. */
  readonly cluster: string;
  /** The node's directory, through which the cluster's tools find its daemon. */
  readonly dir?: string;
  /** For what agents must remember across a reboot. */
  readonly stateDir: string;
  /** This and the next two must be empty after a boot. */
  readonly runDir: string;
  readonly rscTmp: string;
  readonly varRun: string;
  /** Gets what an agent wrote to standard error, capped and without secrets, once it has ended. */
  readonly onOutput?: (resource: string, action: string, text: string, change?: string) => void;
  /** In place of the process's own environment. */
  readonly env?: Environment;
}

/** Whose run it is, and which secrets it may spill. */
type Subject = FenceCall["device"] & {
  readonly action: string;
  readonly meta?: Variables;
  readonly target?: string;
  readonly change?: string;
};

type Arguments = ReadonlyMap<string, string>;

const SUCCESS: AgentResult = { ending: "exited", rc: OCF.success };

export class AgentRunner {
  readonly #options: RunnerOptions;
  readonly #env: Variables;
  readonly #notes: Notes;
  readonly #pipes: OutputPipes;
  readonly #spareGate: SpareGate;
  readonly #reloadings: Reloadings;
  readonly #turnstile = new Turnstile();
  readonly #startedDevicesDir: string;

  constructor(options: RunnerOptions) {
    const ownDir = resolve(options.runDir, "runner");
    const agentDirs = {
      SYSTOLE_STATE_DIR: resolve(options.stateDir),
      HA_RSCTMP: resolve(options.rscTmp),
      HA_VARRUN: resolve(options.varRun),
    };
    this.#options = options;
    this.#startedDevicesDir = join(ownDir, "started-devices");
    for (const dir of [agentDirs.SYSTOLE_STATE_DIR, this.#startedDevicesDir]) makePrivateDir(dir);
    // Services that run as other users keep files here too.
    for (const dir of [agentDirs.HA_RSCTMP, agentDirs.HA_VARRUN]) mkdirSync(dir, { recursive: true, mode: 0o755 });
    this.#env = {
      ...baseVariables(options.env ?? process.env),
      ...agentDirs,
      ...(options.dir !== undefined && { SYSTOLE_DIR: resolve(options.dir) }),
      SYSTOLE_CLUSTER_ID: options.cluster,
      OCF_RESKEY_CRM_meta_on_node: options.node,
    };
    this.#notes = new Notes(join(ownDir, "notes"));
    this.#pipes = new OutputPipes(join(ownDir, "pipes"), this.#env);
    this.#spareGate = new SpareGate(this.#env, this.#pipes);
    this.#reloadings = new Reloadings(this.#env);
  }

  /** Runs one action of a resource. Never rejects. */
  async run(call: AgentCall): Promise<AgentResult> {
    const { resource, operation } = call;
    const parameters = { ...resource.parameters, ...operation.parameters };
    const subject = {
      change: call.change,
      id: resource.id,
      agent: resource.agent,
      parameters,
      meta: resource.meta,
      action: operation.action,
    };
    await this.outwait(resource.id);
    return settle(
      subject,
      resource.agent.class === "stonith" ? this.#runDevice(subject, call) : this.#runResource(subject, call),
    );
  }

  /** Runs an action that is in no lane and answers on standard output, its exit reason included. Never rejects. */
  async consult(call: AgentCall): Promise<Reply> {
    const { agent, parameters } = call.resource;
    const found = locate(agent, this.#env);
    if (found === undefined) return { ...missing(explainAbsence(agent, this.#env)), printed: "" };
    const { action, timeoutMs } = call.operation;
    const env = { ...this.#env, ...callVariables(call, this.#options.node) };
    const command: Command = { file: found.file, args: [action], env, timeoutMs, capture: "stdout" };
    const { exit, output } = await execute(command, this.#pipes);
    return { ...presentable(resultOf(command, exit, output.exitReason), parameters), printed: output.text };
  }

  /** Runs a fence agent against a node, whether or not its device is started. Never rejects. */
  fence(call: FenceCall): Promise<AgentResult> {
    const subject = { ...call.device, action: call.action, target: call.target };
    return settle(subject, this.#fenceIfReached(subject, call));
  }

  /** Asks a fence device for `monitor` or `list`, whether or not it is started. Never rejects. */
  async askDevice(device: FenceCall["device"], action: "monitor" | "list", timeoutMs: number): Promise<Reply> {
    const [subject, args] = [{ ...device, action }, fenceArguments(device.parameters, action)];
    if (action === "monitor")
      return { ...(await settle(subject, this.#runFenceAgent(subject, args, timeoutMs))), printed: "" };
    const reply = await this.#askFenceAgent(subject, args, timeoutMs);
    return { ...presentable(reply, device.parameters), printed: printable(reply.printed, device.parameters) };
  }

  /** How an agent takes new parameters without a restart, if it can. Never rejects. */
  reloadingOf(agent: Agent): Promise<Reloading | undefined> {
    return this.#reloadings.of(agent);
  }

  /** The resources whose agent was launched by an earlier daemon, and still runs. */
  survivors(): string[] {
    return this.#notes.survivors();
  }

  /** Waits for a surviving agent until its own timeout, and then ends it. */
  outwait(resource: string): Promise<void> {
    return this.#notes.outwait(resource);
  }

  /** The nodes against which a fence agent was launched by an earlier daemon, and still runs. */
  fenceTargets(): string[] {
    return this.#notes.fenceTargets();
  }

  outwaitFence(target: string): Promise<void> {
    return this.#notes.outwaitFence(target);
  }

  async #runResource(subject: Subject, call: AgentCall): Promise<AgentResult> {
    const invocation = invocationOf(call, this.#options.node, this.#env);
    if ("rc" in invocation) return invocation;
    // A monitor changes nothing, so it may run for the instant before its note is written, and is spared a shell.
    const command: Command = { ...invocation.command, stdin: subject.action === "monitor" ? undefined : "gate" };
    return invocation.interpret(command, await this.#execute(subject, command));
  }

  /** A fence device has no process. Being started means that it answered once, and is being monitored. */
  async #runDevice(subject: Subject, { operation }: AgentCall): Promise<AgentResult> {
    const marker = join(this.#startedDevicesDir, createHash("sha256").update(subject.id).digest("hex"));
    const check = (): Promise<AgentResult> =>
      this.#runFenceAgent(subject, fenceArguments(subject.parameters, "monitor"), operation.timeoutMs);
    switch (operation.action) {
      case "start": {
        const result = await check();
        if (result.rc === OCF.success) writeFileSync(marker, subject.id, { mode: PRIVATE_FILE });
        return result;
      }
      case "stop":
        rmSync(marker, { force: true });
        return SUCCESS;
      case "monitor":
        if (!existsSync(marker)) return { ending: "exited", rc: OCF.notRunning };
        return operation.intervalMs === 0 ? SUCCESS : check();
      default:
        return { ending: "exited", rc: OCF.unimplemented, exitReason: `a fence device cannot ${operation.action}` };
    }
  }

  async #fenceIfReached(subject: Subject, call: FenceCall): Promise<AgentResult> {
    const objection = await objectionTo(call, (args, timeoutMs) => this.#askFenceAgent(subject, args, timeoutMs));
    return objection ?? this.#runFenceAgent(subject, fenceArgumentsAgainst(call, call.action), call.timeoutMs);
  }

  async #runFenceAgent(subject: Subject, args: Arguments, timeoutMs: number): Promise<AgentResult> {
    const command = this.#fenceCommand(subject, args, timeoutMs);
    return "rc" in command ? command : fenceResult(command, await this.#execute(subject, command));
  }

  /** For actions that change nothing, and answer on standard output. */
  async #askFenceAgent(subject: Subject, args: Arguments, timeoutMs: number): Promise<Reply> {
    const command = this.#fenceCommand(subject, args, timeoutMs);
    if ("rc" in command) return { ...command, printed: "" };
    const { exit, output } = await execute({ ...command, capture: "stdout" }, this.#pipes);
    return { ...resultOf(command, exit, ""), printed: output.text };
  }

  #fenceCommand(subject: Subject, args: Arguments, timeoutMs: number): Command | AgentResult {
    const found = locate(subject.agent, this.#env);
    if (found === undefined) return missing(explainAbsence(subject.agent, this.#env));
    const stdin = fenceInput(args);
    return "rc" in stdin ? stdin : { file: found.file, args: [], env: this.#env, timeoutMs, capture: "stderr", stdin };
  }

  async #execute(subject: Subject, command: Command): Promise<Execution> {
    let noted: ProcessIdentity | undefined;
    const onLaunch = (agent: ProcessIdentity): void => {
      noted = agent;
      try {
        this.#notes.write({
          ...agent,
          resource: subject.id,
          target: subject.target,
          deadlineMs: monotonicMs() + command.timeoutMs,
        });
      } catch (error) {
        // A full disk may refuse a start or an `on`. It must not fail a healthy service, or hold up a stop or a fence.
        if (["start", "promote", "on"].includes(subject.action)) throw error;
      }
    };
    // Launches take turns. Something may be waiting for a start or a stop, so a monitor lets those go first.
    if (subject.action === "monitor") await nextTurn();
    // A fence waits for nobody.
    if (subject.target === undefined) await this.#turnstile.pass();
    const gate = command.stdin === "gate" ? this.#spareGate.take(command.env) : undefined;
    const execution = await execute({ ...command, onLaunch }, this.#pipes, gate);
    if (noted !== undefined) this.#notes.remove(noted);
    const { text } = execution.output;
    if (text.trim() !== "")
      this.#options.onOutput?.(subject.id, subject.action, printable(text, valuesOf(subject)), subject.change);
    return execution;
  }
}

async function settle(subject: Subject, run: Promise<AgentResult>): Promise<AgentResult> {
  const result = await run.catch((error: unknown): AgentResult => ({
    ending: "exited",
    rc: OCF.error,
    exitReason: String(error),
  }));
  return presentable(result, valuesOf(subject));
}

/** All that the agent was told. The prefix keeps a meta attribute from hiding a parameter of its name. */
function valuesOf({ parameters, meta = {} }: Subject): Variables {
  const prefixed = Object.entries(meta).map(([name, value]) => [`CRM_meta_${name}`, value] as const);
  return { ...Object.fromEntries(prefixed), ...parameters };
}
