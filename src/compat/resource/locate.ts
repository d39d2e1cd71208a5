// crm_resource --locate. Scripts call it in loops, so it makes no plan.
import { markup } from "../../formats/xml/markup.ts";
import type { Session } from "../tool.ts";
import { look, presenceOf, requiredId, type Answer, type Flags } from "./call.ts";

export async function locate(given: Flags, session: Session): Promise<Answer> {
  const id = requiredId(given);
  const presence = presenceOf(await look(given, session), id);
  const nodes = presence.map(({ node, promoted }) => ({
    ...markup("node", { state: promoted ? "promoted" : undefined }),
    text: node,
  }));
  const isSilent = presence.length > 0 || given.has("quiet") || session.format === "xml";
  return {
    lines: presence.map(({ node, promoted }) =>
      given.has("quiet") ? node : `resource ${id} is running on: ${node}${promoted ? " Promoted" : ""}`,
    ),
    xml: [markup("nodes", { resource: id }, nodes)],
    complaints: isSilent ? [] : [`resource ${id} is NOT running`],
  };
}
