// What the commands of `systole cluster` read, call and print.
import { Withheld } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import type { Overview } from "../cluster/overview.ts";
import { SYSTEM_DIR } from "../daemon/founding.ts";
import { findDaemon } from "../daemon/presence.ts";
import type { Placement } from "../forming/footing.ts";
import { initCluster } from "../forming/init.ts";
import { invite, revokeInvitations, type Invitation } from "../forming/invitation.ts";
import { joinCluster } from "../forming/join.ts";
import { askToLeave, leaveCluster } from "../forming/leave.ts";
import { openNode } from "../forming/premises.ts";
import { planRefounding, refoundCluster } from "../forming/refound.ts";
import { requireSpare, restartNode } from "../forming/restart.ts";
import { startNode, stopNode, type Started } from "../forming/running.ts";
import { unitText } from "../forming/systemd.ts";
import { thisRelease } from "../system/release.ts";
import { rememberSite } from "../web/memory.ts";
import { requireFree, urlOf } from "../web/site.ts";
import { readDurationMs } from "./command.ts";
import type { Context } from "./context.ts";
import { catchingInterruptions } from "../system/interruptions.ts";
import { paint, type Line } from "./output.ts";
import { patienceOf } from "./patience.ts";
import { readWebFlags, type NodeWebFlags } from "./web-flags.ts";

const LONGEST_INPUT = 4096;

export interface Flags extends NodeWebFlags {
  readonly name?: string;
  readonly address?: string;
  readonly store?: string;
  readonly joinPort?: string;
  readonly storePort?: string;
  readonly sentinelPort?: string;
  readonly start?: boolean;
  readonly witness?: boolean;
  readonly replace?: boolean;
  readonly ttl?: string;
  readonly revoke?: boolean;
  readonly all?: boolean;
}

export async function init(context: Context<Flags>): Promise<void> {
  const { dir, options, output } = context;
  const patience = patienceOf(context);
  const storeUrl = options.store ?? (process.env.SYSTOLE_STORE_URL || undefined);
  const wanted = { ...placementOf(options), name: options.name, storeUrl, start: options.start !== false };
  const onFounded = await prepareWeb(context);
  if (options.dryRun) return context.sayInstead(`found a cluster in ${dir}${wanted.start ? ", and start it" : ""}`);
  const started = await initCluster(dir, { ...wanted, onFounded }, patience);
  const invitation = await invite(dir, patience);
  output.result({ ...dataOf(started), ...invitation }, [
    `${started.node} is a cluster of one, and is ${wanted.start ? "online" : "not started"}.`,
    ...howToJoin(invitation),
  ]);
}

export async function token(context: Context<Flags>): Promise<void> {
  const { dir, options, output } = context;
  if (options.revoke) {
    if (options.ttl !== undefined) throw new SystoleError("usage", "Give --revoke or --ttl, not both.");
    if (options.dryRun) return context.sayInstead(`revoke every token that ${openNode(dir).name} has issued`);
    const revoked = revokeInvitations(dir);
    output.result({ revoked }, [`Revoked ${revoked} ${revoked === 1 ? "token" : "tokens"} of this node.`]);
    return;
  }
  const ttlMs = options.ttl === undefined ? undefined : readDurationMs("--ttl", options.ttl);
  if (options.dryRun) return context.sayInstead(`issue a token with which machines join through ${openNode(dir).name}`);
  const invitation = await invite(dir, patienceOf(context), ttlMs);
  output.result(invitation, process.stdout.isTTY ? howToJoin(invitation) : [invitation.token]);
}

export async function join(context: Context<Flags>, [word]: readonly string[]): Promise<void> {
  const { dir, options, output } = context;
  // Any user can read a process's arguments.
  process.title = "systole cluster join";
  const { name, witness = false, replace = false, start = true } = options;
  const force = options.force ?? options.yes ?? false;
  const wanted = { ...placementOf(options), token: await readToken(word), name, witness, replace, force, start };
  const onFounded = await prepareWeb(context);
  if (options.dryRun) {
    const place = replace ? ", in place of the member of its name" : "";
    return context.sayInstead(`make ${dir} a ${witness ? "witness" : "member"} of the token's cluster${place}`);
  }
  const started = await joinCluster(dir, { ...wanted, onFounded }, patienceOf(context));
  const { node, overview } = started;
  output.result(dataOf(started), [
    overview === undefined
      ? `${node} is enrolled. It becomes a member when you run "systole cluster start".`
      : `${node} has joined${witness ? " as a witness" : ""}, and is online. ${membersOf(overview)}`,
  ]);
  advise(context, overview);
}

export async function leave(context: Context<Flags>, [named]: readonly string[]): Promise<void> {
  const { dir, options, output } = context;
  const self = openNode(dir).name;
  const node = named ?? self;
  if (options.dryRun) throw new Withheld({ type: "dismiss", node }, [`remove ${node} from the cluster for good`]);
  await context.confirm(`Remove ${node} from the cluster for good? If it is lost, it will be fenced.`);
  if (options.wait === false) {
    await askToLeave(dir, node, patienceOf(context));
    output.result({ node, waited: false }, [`${node} is removed as soon as it is down.`]);
    return;
  }
  const overview = await leaveCluster(dir, node, patienceOf(context));
  const rest = overview ? membersOf(overview) : "Its credentials are removed. Its logs and backups stay.";
  output.result({ node, waited: true, members: overview?.nodes.map(({ name }) => name) }, [
    `${node} has left. ${rest}`,
  ]);
  advise(context, overview);
}

export async function start(context: Context<Flags>): Promise<void> {
  const { name } = openNode(context.dir);
  const arrangeWeb = await prepareWeb(context);
  if (context.options.dryRun) throw withheldStart(name);
  arrangeWeb();
  const started = await startNode(context.dir, patienceOf(context), "returns");
  const { node, wasRunning, overview } = started;
  const state = overview ? "It is online." : "It has no quorum yet: start the other members.";
  context.output.result(dataOf(started), [`${node} ${wasRunning ? "was already running" : "has started"}. ${state}`]);
}

export async function stop(context: Context<Flags>): Promise<void> {
  if (context.options.all) {
    const remedy =
      'Run "systole configure property stop-all-resources=true --wait", then stop each node on its machine.';
    throw new SystoleError("usage", `"systole cluster stop --all" is not supported. ${remedy}`);
  }
  if (context.options.dryRun) throw new Withheld({ type: "shutdown", node: openNode(context.dir).name });
  const stopped = await stopNode(context.dir, patienceOf(context));
  context.output.result(stopped, [`${stopped.node} ${stopped.wasRunning ? "has stopped" : "was not running"}.`]);
}

export async function restart(context: Context<Flags>): Promise<void> {
  const { dir, options, output } = context;
  const force = options.force ?? options.yes ?? false;
  if (options.dryRun) {
    const { name } = openNode(dir);
    if (!findDaemon(dir)) throw withheldStart(name);
    if (!force) requireSpare(name, await (await context.client()).status());
    throw new Withheld({ type: "restart", node: name }, [`replace the daemon of ${name}, in maintenance meanwhile`]);
  }
  const started = await catchingInterruptions((signal) => restartNode(dir, { force, signal }, patienceOf(context)));
  const release = thisRelease();
  output.result({ ...dataOf(started), release }, [`${started.node} runs systole ${release}, and is online.`]);
}

export async function refound(context: Context<Flags>): Promise<void> {
  const { dir, options, output } = context;
  const refounding = await planRefounding(dir, options.store, patienceOf(context));
  output.warn(refounding.danger.join("\n"));
  if (options.dryRun) return context.sayInstead(`found the cluster again on ${refounding.node.name} alone`);
  if (!options.force && !options.yes && !process.stdin.isTTY) {
    throw new SystoleError("usage", "If those machines are off for good, add --force. Nothing was changed.");
  }
  await context.confirm("Are those machines off for good?");
  // The time limit starts anew: the operator may have gone to look.
  const started = await refoundCluster(refounding, patienceOf(context));
  const invitation = await invite(dir, patienceOf(context));
  output.result({ ...dataOf(started), ...invitation }, [
    `${started.node} is a cluster of one again, with new credentials, and is ${refounding.wasWitness ? "in standby" : "online"}.`,
    ...howToJoin(invitation, "--replace "),
  ]);
}

export function unit({ options, dir, output }: Context<Flags>): void {
  const text = unitText(options.dir === undefined ? SYSTEM_DIR : dir);
  if (options.json) output.result({ unit: text }, []);
  else output.document(text);
}

/** Refuses what is wrong with the flags now, and gives the way to have the node remember them. */
async function prepareWeb({ dir, options, output }: Context<Flags>): Promise<() => void> {
  const { remember, site } = await readWebFlags(options);
  const isRunning = remember !== undefined && findDaemon(dir) !== undefined;
  if (site && !isRunning) await requireFree(site);
  return () => {
    if (remember === undefined) return;
    rememberSite(dir, remember);
    if (site) output.say(`The node serves the dashboard at ${urlOf(site)}/. "systole web token" prints its token.`);
    if (isRunning) output.warn('The node is running, so the change to --web holds after "systole cluster restart".');
  };
}

function withheldStart(node: string): Withheld {
  return new Withheld({ type: "boot", node }, [`start ${node}, unless it runs`]);
}

function dataOf({ node, overview }: Started): object {
  const members = overview?.nodes.map(({ name }) => name);
  return { node, online: overview !== undefined, members, warnings: overview?.warnings };
}

function membersOf({ nodes }: Overview): string {
  return `The members are: ${nodes.map(({ name }) => name).join(", ")}.`;
}

function howToJoin({ token, expires }: Invitation, flags = ""): Line[] {
  return [
    `Until ${expires}, add a machine by running on it:`,
    ["  ", paint("cyan", `systole cluster join ${flags}${token}`)],
  ];
}

/** The cluster's own warnings say what two machines lack, and which nodes nothing could fence. */
function advise({ options, output }: Context<Flags>, overview: Overview | undefined): void {
  if (options.json || overview === undefined) return;
  for (const warning of overview.warnings) output.warn(warning);
  if (!overview.warnings.some((warning) => warning.startsWith("No fence device"))) return;
  const command = (text: string): Line => ["  ", paint("cyan", `systole configure ${text}`)];
  output.note(
    "Next, set up fencing: a power switch for each machine, or a watchdog on all of them. For example:",
    command("primitive fence-NODE stonith:fence_ipmilan params ip=... username=... password=... pcmk_host_list=NODE"),
    command("property watchdog-device=/dev/watchdog"),
  );
}

async function readToken(word: string | undefined): Promise<string> {
  if (word !== "-") {
    const token = word ?? process.env.SYSTOLE_JOIN_TOKEN;
    if (token !== undefined) return token;
    throw new SystoleError("usage", 'A token is needed. Get one with "systole cluster token" on a member.');
  }
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8") as AsyncIterable<string>) {
    text += chunk;
    if (text.length > LONGEST_INPUT || (process.stdin.isTTY && text.includes("\n"))) break;
  }
  return text;
}

function placementOf({ address, joinPort, storePort, sentinelPort }: Flags): Placement {
  return {
    address,
    joinPort: readPort("--join-port", joinPort),
    storePort: readPort("--store-port", storePort),
    sentinelPort: readPort("--sentinel-port", sentinelPort),
  };
}

function readPort(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new SystoleError("usage", `${flag} takes a number from 1 to 65535, not ${JSON.stringify(text)}.`);
}
