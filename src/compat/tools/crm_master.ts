import { SystoleError } from "../../client/errors.ts";
import { defineTool } from "../tool.ts";
import { FLAGS, runAttribute } from "./crm_attribute.ts";

export const tool = defineTool({
  summary: 'Reads and writes a promotion score. It is the older form of "crm_attribute --promotion".',
  flags: {
    query: FLAGS.query,
    update: FLAGS.update,
    delete: FLAGS.delete,
    promotion: { spellings: "-r --resource", value: "RESOURCE", help: "whose score; default: the agent's own" },
    node: FLAGS.node,
    lifetime: { ...FLAGS.lifetime, help: "reboot, or forever, which is the default" },
    id: FLAGS.id,
    quiet: FLAGS.quiet,
  },
  usesCib: true,
  async run(given, session) {
    if (!given.get("promotion") && !session.env.OCF_RESOURCE_INSTANCE) {
      throw new SystoleError("failed", "No resource specified. Name one with --resource.");
    }
    await runAttribute(new Map([["promotion", ""], ["lifetime", "forever"], ...given]), session);
  },
});
