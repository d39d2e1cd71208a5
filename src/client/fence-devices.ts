// Fence devices used by hand. Their agents run on this machine, for what the controller has no reason to do.
import { mkdtempSync, rmSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import type { Configuration } from "../cib/configuration.ts";
import {
  fenceDevicesIn,
  fenceMethodsFor,
  mayReach,
  stepOf,
  type Cut,
  type FenceDevice,
  type FenceStep,
} from "../cib/fencing.ts";
import { OCF } from "../cib/ocf.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult } from "../cib/status.ts";
import { AgentRunner } from "../runtime/runner.ts";
import type { Client } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { noSuch, requireNode } from "./lookup.ts";
import { fenceNode } from "./nodes.ts";

/** Those that are not told to stay stopped. With a node, those that may reach it as far as the configuration tells. */
export function usableDevices(configuration: Configuration, node?: string): FenceDevice[] {
  const devices = [...fenceDevicesIn(configuration).values()];
  return devices.filter((device) => !device.isStopped && (node === undefined || mayReach(device, node)));
}

export function requireDevice(configuration: Configuration, id: string): FenceDevice {
  const devices = fenceDevicesIn(configuration);
  const device = devices.get(id);
  if (!device) throw noSuch("fence device", id, devices.keys());
  return device;
}

/** Throws unless the device answers. */
export async function checkDevice(client: Client, { definition }: FenceDevice, timeoutMs: number): Promise<void> {
  const reply = await withRunner(client, (runner) => runner.askDevice(definition, "monitor", timeoutMs));
  if (reply.rc !== OCF.success) throw failure(`${definition.id} does not answer`, reply);
}

/** The nodes that a device is given, or else the plugs that it lists. */
export async function targetsOf(client: Client, device: FenceDevice, timeoutMs: number): Promise<string[]> {
  const { definition, settings, hostCheck } = device;
  if (hostCheck === "static-list")
    return [...new Set([...settings.hostList.split(/[\s,;]+/), ...settings.hostMap.keys()])].filter(Boolean);
  const reply = await withRunner(client, (runner) => runner.askDevice(definition, "list", timeoutMs));
  if (reply.rc !== OCF.success) throw failure(`${definition.id} cannot list its plugs`, reply);
  return reply.printed.split("\n").flatMap((line) => /[^\s,;]+/.exec(line) ?? []);
}

/** Resolves once a device has confirmed it. The controller fences no node that is down, but its machine may be on. */
export async function cutPower(client: Client, node: string, cut: Cut): Promise<void> {
  const { configuration } = await client.configuration();
  const { state, away } = requireNode(await client.freshStatus(), node);
  if (state !== "offline" || away) {
    const underway = await fenceNode(
      client,
      node,
      cut === clusterSettings(configuration).fenceAction ? undefined : cut,
    );
    await client.waitFor(underway.goal, underway);
    return;
  }
  let error = new SystoleError("failed", `${node} cannot be fenced: no fence device covers it.`);
  for (const { cuts, restores } of fenceMethodsFor(configuration, node, cut)) {
    const failed = await carryOut(client, cuts);
    if (!failed) {
      // The node is off, which is all that a fence promises.
      await carryOut(client, restores);
      return;
    }
    error = failed;
  }
  throw error;
}

/** Switches on a node that is down. Any sooner, it could undo a fence that the cluster is about to rely on. */
export async function restorePower(client: Client, node: string): Promise<void> {
  const { configuration } = await client.configuration();
  const { state, condemned, unfenceError } = requireNode(await client.freshStatus(), node);
  if (state === "lost" || state === "pending" || condemned)
    throw new SystoleError("failed", `${node} may be about to be fenced. Wait until it is online or offline.`);
  if (state !== "offline") {
    if (unfenceError === undefined) return;
    throw new SystoleError("failed", `${node} is not unfenced, and the cluster keeps trying: ${unfenceError}`);
  }
  const [method] = fenceMethodsFor(configuration, node);
  if (!method) throw new SystoleError("failed", `${node} cannot be unfenced: no fence device covers it.`);
  const devices = method.cuts.map(({ call }) => requireDevice(configuration, call.device.id));
  // Storage is opened to a node when it joins, and so has shown that it writes nothing on its own.
  const switches = devices.filter(({ unfences }) => !unfences);
  if (switches.length === 0)
    throw new SystoleError("failed", `${node} is unfenced by the cluster when it joins. Start it there.`);
  const steps = switches.map((device) => stepOf(configuration, device, { target: node, action: "on" }));
  const error = await carryOut(client, steps);
  if (error) throw error;
}

/** Ends at the first failure, and gives it. */
function carryOut(client: Client, steps: readonly FenceStep[]): Promise<SystoleError | undefined> {
  return withRunner(client, async (runner) => {
    for (const { call } of steps) {
      const result = await runner.fence({
        ...call,
        timeoutMs: Math.min(call.timeoutMs, client.deadline().remainingMs),
      });
      if (result.rc !== OCF.success)
        return failure(`${call.action} of ${call.target} by ${call.device.id} failed`, result);
    }
    return undefined;
  });
}

async function withRunner<T>({ cluster }: Client, use: (runner: AgentRunner) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), "systole-fence-"));
  try {
    return await use(
      new AgentRunner({ node: hostname(), cluster, stateDir: dir, runDir: dir, rscTmp: dir, varRun: dir }),
    );
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function failure(what: string, { ending, exitReason }: AgentResult): SystoleError {
  return new SystoleError(ending === "timeout" ? "timeout" : "failed", `${what}: ${exitReason ?? "it gave no reason"}`);
}
