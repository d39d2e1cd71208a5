import type { Configuration } from "../../cib/configuration.ts";
import type { Session } from "../tool.ts";

/** The ids that values were given in XML. A cluster keeps them in its configuration, and a file in its text. */
export async function xmlIdsIn(session: Session): Promise<Configuration["xmlIds"]> {
  const cib = await session.cib();
  if (cib.client) return (await cib.configuration()).configuration.xmlIds;
  const { readCib } = await import("../../formats/xml/read.ts");
  return readCib({ name: "CIB_file", text: await cib.xml() }).xmlIds();
}
