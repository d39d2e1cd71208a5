// The library's types, in two files that import no package. The configuration's are inferred from zod in src/, so
// here they are written out from its JSON Schema.
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Pairs of a name in dist/ and its text. */
export function declarationFiles(root) {
  const read = (path) => readFileSync(join(root, path), "utf8");
  const { $defs, ...whole } = JSON.parse(read("cib/configuration.schema.json"));
  const types = Object.entries({ Configuration: whole, ...$defs }).map(
    ([name, schema]) => `${commentOn(schema, "")}export type ${name} = ${typeOf(schema, "")};\n`,
  );
  return [
    ["library.d.cts", read("src/library/api.d.ts").replace("../cib/configuration.ts", "./configuration.cjs")],
    ["configuration.d.cts", types.join("\n")],
  ];
}

function typeOf(schema, indent) {
  const union = (types) => (types.length > 1 ? `(${types.join(" | ")})` : types[0]);
  const choices = schema.oneOf ?? schema.anyOf;
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (choices) return union(choices.map((choice) => typeOf(choice, indent)));
  if (schema.enum || "const" in schema) return union((schema.enum ?? [schema.const]).map((one) => JSON.stringify(one)));
  if (schema.type === "array") return `${typeOf(schema.items, indent)}[]`;
  if (schema.type === "object" && schema.properties) return fieldsOf(schema, indent);
  if (schema.type === "object") return `Record<string, ${typeOf(schema.additionalProperties, indent)}>`;
  if (schema.type === "integer") return "number";
  if (["string", "number", "boolean", "null"].includes(schema.type)) return schema.type;
  throw new Error(`No type is known for the schema ${JSON.stringify(schema)}.`);
}

/** The schema is that of the input. In what has been read, a field with a default is always there. */
function fieldsOf({ properties, required = [] }, indent) {
  const inner = `${indent}  `;
  const fields = Object.entries(properties).map(([name, field]) => {
    const type = typeOf(field, inner);
    const declared = required.includes(name) || "default" in field ? `: ${type}` : `?: ${type} | undefined`;
    return `${commentOn(field, inner)}${inner}${name}${declared};\n`;
  });
  return `{\n${fields.join("")}${indent}}`;
}

function commentOn({ description }, indent) {
  return description === undefined ? "" : `${indent}/** ${description.replaceAll("*/", "*\\/")} */\n`;
}
