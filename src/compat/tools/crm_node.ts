import { requireOwnNode, surroundingsOf } from "../../client/local-daemon.ts";
import { usage } from "../flags.ts";
import { chosenNode, defineTool } from "../tool.ts";

export const tool = defineTool({
  summary: "Tells an agent which node it runs on.",
  flags: {
    name: { spellings: "-n --name", help: "print this node's name" },
    quiet: { spellings: "-Q --quiet", help: "has no effect" },
  },
  async run(given, session) {
    if (!given.has("name")) throw usage("Give --name.");
    const known = chosenNode(undefined, session);
    if (known === undefined) requireOwnNode(session.dir);
    session.print(known ?? (await surroundingsOf(session.dir)).name);
  },
});
