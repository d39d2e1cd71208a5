// Questions to the daemon on this machine. They go through its socket, and so need neither the store nor TLS.
import { existsSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { AttributeCall, AttributeReply } from "../cluster/attributes.ts";
import type { Inquiry, OwnView, Surroundings } from "../cluster/inquiries.ts";
import { decode, encode } from "../store/format.ts";
import { hasCode, messageOf } from "../system/errors.ts";
import { SOCKET_NAME, socketIn } from "../system/private-socket.ts";
import { Deadline } from "./deadline.ts";
import { SystoleError } from "./errors.ts";

const ANSWER_MS = 15_000;
/** An agent outlives a daemon that crashes, and the next daemon is there within this time. */
const RESTART_MS = 3000;
const RETRY_MS = 100;

export type AttributeOutcome = Exclude<AttributeReply, { type: "refused" }>;

/** Reads or writes the transient attributes of a node; without one, of the node whose directory this is. */
export async function callAttribute(
  dir: string,
  node: string | undefined,
  call: AttributeCall,
): Promise<AttributeOutcome> {
  if (node === undefined) requireOwnNode(dir);
  return (await inquire(dir, { type: "attribute", node, call })) as AttributeOutcome;
}

export async function surroundingsOf(dir: string): Promise<Surroundings> {
  return (await inquire(dir, { type: "surroundings" })) as Surroundings;
}

/** What this directory's node knows, if it has nobody to ask. Undefined if it has, or if no daemon says. */
export async function viewIfAlone(dir: string): Promise<OwnView["alone"]> {
  const runDir = join(dir, "run");
  if (!existsSync(join(runDir, SOCKET_NAME))) return undefined;
  const text = await exchange(runDir, `${encode({ type: "own-view" } satisfies Inquiry)}\n`).catch(() => undefined);
  // A daemon of an earlier release refuses, which has no such field either.
  return text === undefined ? undefined : (decode(text, "The daemon's answer") as OwnView).alone;
}

/** The directory of a local cluster belongs to none of its nodes. */
export function requireOwnNode(dir: string): void {
  if (nodeDirsIn(dir).length > 1) throw new SystoleError("usage", `Name a node, as ${dir} holds several.`);
}

async function inquire(dir: string, inquiry: Inquiry): Promise<AttributeOutcome | Surroundings> {
  const patience = new Deadline(RESTART_MS);
  for (;;) {
    const runDirs = nodeDirsIn(dir)
      .map((nodeDir) => join(nodeDir, "run"))
      .filter((runDir) => existsSync(join(runDir, SOCKET_NAME)));
    for (const runDir of runDirs) {
      const text = await exchange(runDir, `${encode(inquiry)}\n`);
      if (text === undefined) continue;
      const answer = decode(text, "The daemon's answer") as AttributeReply | Surroundings;
      if (answer.type === "refused") throw new SystoleError(answer.kind, answer.reason);
      return answer;
    }
    if (runDirs.length === 0 || patience.passed) {
      const remedy = "Start it, run this as its user, or name its directory in SYSTOLE_DIR.";
      throw new SystoleError("unreachable", `No daemon answers in ${dir}. ${remedy}`);
    }
    await sleep(RETRY_MS);
  }
}

/** The directory itself if it is a node's; or else the nodes of the local cluster in it. */
function nodeDirsIn(dir: string): string[] {
  const isNodeDir = (path: string): boolean => existsSync(join(path, "node.json"));
  if (isNodeDir(dir)) return [dir];
  return existsSync(join(dir, "store.json"))
    ? readdirSync(dir)
        .map((name) => join(dir, name))
        .filter(isNodeDir)
    : [];
}

/** Undefined if nothing listens there, in which case nothing was sent. */
async function exchange(runDir: string, request: string): Promise<string | undefined> {
  const { path, release } = socketIn(runDir);
  const socket = connect(path).setEncoding("utf8");
  try {
    return await new Promise((resolve, reject) => {
      const fail = (kind: "timeout" | "unreachable", cause: string): void =>
        reject(new SystoleError(kind, `${cause}. A write may or may not have been made.`));
      let text = "";
      socket.setTimeout(ANSWER_MS, () => fail("timeout", "The daemon does not answer"));
      socket.on("data", (chunk: string) => (text += chunk));
      socket.on("end", () => (text === "" ? fail("unreachable", "The daemon has ended") : resolve(text)));
      socket.on("error", (error) => {
        if (["ECONNREFUSED", "ENOENT", "EAGAIN"].some((code) => hasCode(error, code))) resolve(undefined);
        else fail("unreachable", `The daemon cannot be reached: ${messageOf(error)}`);
      });
      socket.write(request);
    });
  } finally {
    socket.destroy();
    release();
  }
}
