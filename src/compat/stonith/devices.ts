// stonith_admin: fence agents, devices and levels.
import type { Agent, Configuration, FencingTarget, Primitive } from "../../cib/configuration.ts";
import { removeObjects } from "../../cib/edits.ts";
import { targetName } from "../../cib/fencing-topology.ts";
import { fenceDevicesIn, type FenceDevice } from "../../cib/fencing.ts";
import { formatProblem, quote } from "../../cib/problem.ts";
import { agentName, objectIds } from "../../cib/resources.ts";
import { agentsOf, readMetadataXml, validateParameters } from "../../client/agents.ts";
import { SystoleError } from "../../client/errors.ts";
import { checkDevice, requireDevice, targetsOf, usableDevices } from "../../client/fence-devices.ts";
import { markup } from "../../formats/xml/markup.ts";
import { NO_FINDINGS, type Findings } from "../findings.ts";
import { readOption, usage } from "../flags.ts";
import { valuesOf, type Asking } from "./flags.ts";

export function listInstalled(asking: Asking): Promise<Findings> {
  return Promise.resolve(listing(asking, "fence device", agentsOf("stonith")));
}

export async function listDevices(asking: Asking, node?: string): Promise<Findings> {
  const client = await asking.client();
  // A device that was given no nodes is taken at its own word, as it will be at a fence.
  const reaches = async (device: FenceDevice): Promise<boolean> => {
    if (node === undefined || !["as-offered", "dynamic-list"].includes(device.hostCheck)) return true;
    const plugs = await targetsOf(client, device, asking.timeoutMs).catch(() => undefined);
    return plugs?.includes(device.settings.hostMap.get(node) ?? node) ?? device.hostCheck === "as-offered";
  };
  const devices = usableDevices((await client.configuration()).configuration, node);
  const answers = await Promise.all(devices.map(reaches));
  return listing(
    asking,
    "fence device",
    devices.flatMap(({ definition }, index) => (answers[index] ? definition.id : [])),
  );
}

export async function listTargets(asking: Asking): Promise<Findings> {
  return listing(
    asking,
    "fence target",
    await targetsOf(await asking.client(), await deviceOf(asking), asking.timeoutMs),
  );
}

export async function query(asking: Asking): Promise<Findings> {
  await checkDevice(await asking.client(), await deviceOf(asking), asking.timeoutMs);
  return NO_FINDINGS;
}

export async function metadata(asking: Asking): Promise<Findings> {
  const agent = agentOf(asking);
  const text = (await readMetadataXml(agent))?.trimEnd();
  if (!text) throw new SystoleError("no-such-object", `${agent.type} is not installed, or prints no meta-data.`);
  return { lines: [text], elements: [{ ...markup("metadata", {}), text }] };
}

export async function validate(asking: Asking): Promise<Findings> {
  const agent = agentOf(asking);
  for (const warning of await validateParameters(agentName(agent), optionsOf(asking)))
    asking.session.warn(formatProblem(warning));
  const lines = asking.given.has("quiet") ? [] : [`Validation of ${agent.type} succeeded`];
  return { lines, elements: [markup("validate", { agent: agent.type, valid: true })] };
}

export function register(asking: Asking): Promise<Findings> {
  const { subject: id } = asking;
  const [agent, values] = [agentOf(asking), optionsOf(asking)];
  const parameters = Object.keys(values).length > 0 ? [{ values }] : [];
  const device: Primitive = { kind: "primitive", id, agent, parameters, meta: [], utilization: [], operations: [] };
  return edit(asking, (configuration) => {
    const { resources } = configuration;
    if (![...objectIds(configuration)].includes(id)) return { ...configuration, resources: [...resources, device] };
    const old = fenceDevicesIn(configuration).has(id) ? resources.find((each) => each.id === id) : undefined;
    if (old?.kind !== "primitive") throw new SystoleError("exists", `The id ${quote(id)} is in use. Choose another.`);
    const renewed = { ...device, meta: old.meta, operations: old.operations };
    return { ...configuration, resources: resources.map((each) => (each === old ? renewed : each)) };
  });
}

export function deregister(asking: Asking): Promise<Findings> {
  return edit(asking, (configuration) =>
    fenceDevicesIn(configuration).has(asking.subject)
      ? removeObjects(configuration, [asking.subject]).configuration
      : configuration,
  );
}

/** Without devices, it deletes the level. */
export function setLevel(asking: Asking, devices: string[]): Promise<Findings> {
  const typed = asking.given.get("index") ?? "";
  if (!/^[1-9]$/.test(typed)) throw usage("Give the level with --index, from 1 to 9.");
  const [index, target] = [Number(typed), targetOf(asking.subject)];
  return edit(asking, (configuration) => {
    const others = configuration.fencingLevels.filter(
      (level) => level.index !== index || targetName(level.target) !== targetName(target),
    );
    return { ...configuration, fencingLevels: devices.length > 0 ? [...others, { index, target, devices }] : others };
  });
}

export function addLevel(asking: Asking): Promise<Findings> {
  const devices = valuesOf(asking, "device").flatMap((list) => list.split(","));
  if (devices.length === 0) throw usage("Give the level's devices with --device.");
  return setLevel(asking, devices);
}

function targetOf(text: string): FencingTarget {
  if (text.startsWith("@")) return { pattern: text.slice(1) };
  const [, attribute, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  return attribute === undefined ? { node: text } : { attribute, value };
}

async function edit(asking: Asking, change: (configuration: Configuration) => Configuration): Promise<Findings> {
  const { warnings } = await (await asking.client()).edit(change);
  for (const warning of warnings) asking.session.warn(formatProblem(warning));
  return NO_FINDINGS;
}

async function deviceOf(asking: Asking): Promise<FenceDevice> {
  return requireDevice((await (await asking.client()).configuration()).configuration, asking.subject);
}

function agentOf({ given }: Asking): Agent {
  const type = given.get("agent");
  if (!type) throw usage("Please specify an agent to query using -a,--agent [value]");
  return { class: "stonith", type };
}

function optionsOf(asking: Asking): Record<string, string> {
  const typed = valuesOf(asking, "option").map(readOption);
  const inherited = valuesOf(asking, "envOption").map((name): [string, string] => {
    const value = asking.session.env[`OCF_RESKEY_${name}`];
    if (value === undefined) throw usage("--env-option NAME needs the variable OCF_RESKEY_NAME.");
    return [name, value];
  });
  return Object.fromEntries([...typed, ...inherited]);
}

function listing({ given }: Asking, noun: string, names: readonly string[]): Findings {
  const count = `${names.length} ${noun}${names.length === 1 ? "" : "s"} found`;
  const items = names.map((text) => ({ ...markup("item", { name: noun.replace("fence ", "") }), text }));
  return {
    lines: given.has("quiet") ? names : [...names, count],
    elements: [markup("list", { name: `${noun}s`, count: names.length }, items)],
  };
}
