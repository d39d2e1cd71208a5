import { nodeNumbers } from "../../cib/pacemaker.ts";
import { SystoleError } from "../../client/errors.ts";
import { surroundingsOf } from "../../client/local-daemon.ts";
import type { NodeOverview } from "../../cluster/overview.ts";
import { lastOf, usage } from "../flags.ts";
import { nodeNumbered, numbersOf, ownName } from "../node-ids.ts";
import { defineTool, liveClient, type Session } from "../tool.ts";

export const tool = defineTool({
  summary: "Tells which nodes there are, and which one this is.",
  flags: {
    name: { spellings: "-n --name", help: "print this node's name" },
    id: { spellings: "-i --cluster-id", help: "print this node's number" },
    nameFor: { spellings: "-N --name-for-id", value: "NUMBER", help: "print the name of that node" },
    list: { spellings: "-l --list", help: "print every node, as a member or as lost" },
    partition: { spellings: "-p --partition", help: "print the nodes that are in touch" },
    quorum: { spellings: "-q --quorum", help: "print 1 if there is quorum, and else 0" },
    remove: { spellings: "-R --remove", value: "NODE", help: "forget the attributes of a node that has left" },
    force: { spellings: "-f --force", help: "confirm --remove" },
    quiet: { spellings: "-Q --quiet", help: "has no effect" },
  },
  async run(given, session) {
    const command = lastOf(given, ["name", "id", "nameFor", "list", "partition", "quorum", "remove"]);
    if (command === undefined)
      throw usage("Give a command, such as --name or --list. Run it with --help for the list.");
    if (command === "remove" && !given.has("force"))
      throw usage("The supplied command is considered dangerous. Confirm it with --force.");
    if (command === "name") session.print(await ownName(session));
    else if (command === "id") session.print(String((await numbersOf(session)).get(await ownName(session))));
    else if (command === "nameFor") session.print(await nameFor(given.get(command) ?? "", session));
    else if (command === "remove") await remove(given.get(command) ?? "", session);
    else await showMembership(command, session);
  },
});

async function nameFor(id: string, session: Session): Promise<string> {
  const name = nodeNumbered(await numbersOf(session), id);
  if (name === undefined) throw new SystoleError("no-such-object", "Node is not known to cluster");
  return name;
}

async function showMembership(command: "list" | "partition" | "quorum", session: Session): Promise<void> {
  const { name: own, members, sections } = await surroundingsOf(session.dir);
  // A daemon that answers while the store does not is cut off, and so alone.
  const overview = await (await liveClient(session)).status().catch((error: unknown) => {
    if (error instanceof SystoleError && error.kind === "unreachable") return undefined;
    throw error;
  });
  const nodes = new Map(overview?.nodes.map((node) => [node.name, node]));
  const isMember = (name: string): boolean => (overview ? isInTouch(nodes.get(name)) : name === own);
  const listed = [...nodeNumbers(members, sections.nodes)].filter(([name]) => !nodes.get(name)?.witness);
  if (command === "quorum") session.print(overview?.quorum ? "1" : "0");
  else if (command === "partition") session.print(listed.map(([name]) => (isMember(name) ? `${name} ` : "")).join(""));
  else for (const [name, number] of listed) session.print(`${number} ${name} ${isMember(name) ? "member" : "lost"}`);
}

function isInTouch(node: NodeOverview | undefined): boolean {
  return node !== undefined && node.state !== "lost" && node.state !== "offline";
}

/** As in Pacemaker, the node must have left the membership first. */
async function remove(node: string, session: Session): Promise<void> {
  const member = nodeNumbered(await numbersOf(session), node);
  if (member !== undefined)
    throw new SystoleError("failed", `${member} is still a member. Remove it with "systole cluster leave ${member}".`);
  await (
    await liveClient(session)
  ).edit((configuration) => ({
    ...configuration,
    nodes: configuration.nodes.filter(({ name, id }) => name !== node && id !== node),
  }));
}
