// A runner in a directory of its own, with a search path for agents that a test writes.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AgentCall } from "../../src/cib/definition.ts";
import { parseAgentName } from "../../src/cib/resources.ts";
import { AgentRunner } from "../../src/runtime/runner.ts";
import { tempDir } from "./temp.ts";
import { until } from "./until.ts";

type Texts = Record<string, string>;

export interface CallOptions {
  id?: string;
  parameters?: Texts;
  meta?: Texts;
  operationParameters?: Texts;
  intervalMs?: number;
  timeoutMs?: number;
  grant?: AgentCall["grant"];
}

export const agentNamed = parseAgentName;

export function callOf(agent: string, action: string, options: CallOptions = {}): AgentCall {
  const {
    id = "db",
    parameters = {},
    meta = {},
    operationParameters = {},
    intervalMs = 0,
    timeoutMs = 30_000,
  } = options;
  return {
    resource: { id, agent: agentNamed(agent), parameters, meta },
    operation: { action, intervalMs, timeoutMs, startDelayMs: 0, parameters: operationParameters },
    grant: options.grant,
  };
}

/** Agents find the rig's directory in `$RIG`. */
export function createRig(extraEnv: Texts = {}) {
  const dir = tempDir();
  const env = { ...process.env, RIG: dir, SYSTOLE_AGENT_PATH: join(dir, "agents"), ...extraEnv };
  const options = {
    node: "node1",
    cluster: "c-1",
    stateDir: join(dir, "state"),
    runDir: join(dir, "run"),
    rscTmp: join(dir, "run/rsctmp"),
    varRun: join(dir, "run/var"),
    env,
  };
  const outputs: string[][] = [];
  const runner = new AgentRunner({ ...options, onOutput: (...output) => outputs.push(output) });
  const read = (name: string) => readFileSync(join(dir, name), "utf8");

  function install(path: string, script: string, mode = 0o755) {
    const file = join(dir, "agents", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, script.startsWith("#!") ? script : `#!/bin/sh\n${script}\n`, { mode });
    return file;
  }

  return {
    dir,
    env,
    options,
    outputs,
    runner,
    read,
    install,
    touch: (name: string) => writeFileSync(join(dir, name), ""),
    pidIn: (name: string) => until(`a pid in ${name}`, () => Number(read(name))),
    run: (agent: string, action: string, call?: CallOptions) => runner.run(callOf(agent, action, call)),
    /** Runs a script as the agent ocf:test:mock. */
    runScript(script: string, action = "start", call?: CallOptions) {
      install("test/mock", script);
      return runner.run(callOf("ocf:test:mock", action, call));
    },
  };
}

export type Rig = ReturnType<typeof createRig>;

/** Shell code that waits for a file in the rig, or for the rig to be removed. */
export const awaitFile = (name: string) => `while [ -d "$RIG" ] && [ ! -e "$RIG/${name}" ]; do sleep 0.02; done`;

/** Zombies do not count. */
export function isAlive(pid: number): boolean {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
