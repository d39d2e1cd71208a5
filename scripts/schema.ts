// Writes the JSON Schema of a configuration. Run `npx tsx scripts/schema.ts` after changing src/cib/configuration.ts.
// With a file name, it writes there instead.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import * as z from "zod";
import * as model from "../src/cib/configuration.ts";

const schemaFile = fileURLToPath(new URL("../cib/configuration.schema.json", import.meta.url));

const { Configuration, ...parts } = model;
// A part with an id is written once, under $defs.
for (const [id, part] of Object.entries(parts)) z.globalRegistry.add(part, { ...part.meta(), id });

const schema = { title: "A systole configuration", ...z.toJSONSchema(Configuration, { io: "input" }) };
const style = { ...(await resolveConfig(schemaFile)), parser: "json" };
writeFileSync(process.argv[2] ?? schemaFile, await format(JSON.stringify(schema), style));
