// `systole cluster`: its grammar and help. What each command does is loaded on use.
import type { Command } from "commander";
import { addCommand, type CommandSpec } from "./command.ts";
import { WEB_FLAGS } from "./web-flags.ts";
import type * as actions from "./cluster-actions.ts";

const PLACEMENT = {
  "--name <name>": "this node's name (default: the host name)",
  "--join-port <port>": "where machines join through this node (default: 7390, or drawn for another --dir)",
  "--store-port <port>": "the port of its copy of the store (default: 7391, or drawn)",
  "--sentinel-port <port>": "the port of its Sentinel (default: 7392, or drawn)",
  "--no-start": "prepare the node, but do not start it",
  ...WEB_FLAGS,
};

const COMMANDS: Record<keyof typeof actions, Omit<CommandSpec<actions.Flags>, "run">> = {
  init: {
    usage: "init",
    summary: "Found a cluster on this machine, start it, and print the command for others to join",
    details: 'A node that "systole daemon" founded keeps its configuration and services, and gets what it lacks.',
    options: {
      "--address <host>": "where the other machines reach this one (default: its only address)",
      "--store <url>": "use this Redis or Sentinel set, and run none (default: $SYSTOLE_STORE_URL)",
      ...PLACEMENT,
    },
    examples: ["systole cluster init --address 10.200.0.1"],
  },
  token: {
    usage: "token",
    summary: "Print a token with which machines join through this node",
    details: "It is good for any number of joins until it expires. Whoever has it can become root on every member.",
    options: {
      "--ttl <duration>": "how long it lasts (default: 1h)",
      "--revoke": "end every token that this node has issued",
    },
    examples: ["systole cluster token --ttl 10m | ssh beta systole cluster join -", "systole cluster token --revoke"],
  },
  join: {
    usage: "join [token]",
    summary: "Make this machine a member, start it, and wait until it is online",
    details: 'With "-" the token is read from standard input, and without one from $SYSTOLE_JOIN_TOKEN.',
    options: {
      "--address <host>": "where the other machines reach this one (default: the address that reaches the cluster)",
      "--witness": "vote and keep a copy of the store, but run no resources",
      "--replace": "take the place of the dead member of this name, and discard the node that was here",
      ...PLACEMENT,
    },
    examples: ["systole cluster join TOKEN", "systole cluster join --name beta --replace - <token.txt"],
  },
  leave: {
    usage: "leave [node]",
    summary: "Remove this node or another from the cluster, for good",
    details: "A node that runs moves its resources away first. One that is lost is fenced first.",
    examples: ["systole cluster leave", "systole cluster leave gamma"],
  },
  start: {
    usage: "start",
    summary: "Start this node, and wait until it is online or only lacks quorum",
    options: WEB_FLAGS,
    examples: ["systole cluster start", "systole cluster start --web"],
  },
  stop: {
    usage: "stop",
    summary: "Move this node's resources away, and stop it",
    options: { "--all": "not supported: stop each node on its own machine" },
    examples: ["systole cluster stop"],
  },
  restart: {
    usage: "restart",
    summary: "Replace this node's daemon, as after an upgrade, and leave its services running",
    details: "The node is in maintenance meanwhile. If the others have no quorum without it, --force is needed.",
    examples: ["systole cluster restart"],
  },
  refound: {
    usage: "refound",
    summary: "Found the cluster again on this node alone, when a majority is gone for good",
    details: "It fences nobody. If a former member is only cut off, its services will run twice.",
    options: { "--store <url>": "the new URL of your own store, once you have changed its password" },
    examples: ["systole cluster refound"],
  },
  unit: {
    usage: "unit",
    summary: "Print the systemd unit that init and join install",
    examples: ["systole cluster unit"],
  },
};

export function registerCluster(program: Command): void {
  const cluster = addCommand(program, {
    usage: "cluster",
    summary: "Form a cluster of real machines, and start and stop its nodes",
    hasDryRun: true,
    examples: ["systole cluster init", "systole cluster join TOKEN", "systole cluster stop"],
  });
  for (const name of Object.keys(COMMANDS) as (keyof typeof COMMANDS)[]) {
    addCommand<actions.Flags>(cluster, {
      ...COMMANDS[name],
      run: async (context, words) => (await import("./cluster-actions.ts"))[name](context, words),
    });
  }
}
