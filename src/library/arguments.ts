// A caller need not use TypeScript, so every argument is checked. A mistyped option is refused, never passed over.
import * as z from "zod";
import { SystoleError } from "../client/errors.ts";
import { readSourceFile } from "../client/source-file.ts";
import { isXml, MAX_XML_BYTES, type Source, tooLarge } from "../formats/source.ts";

const Name = z.string().min(1);
const Names = z.array(Name).optional();

export const Id = Name.optional();
export const Input = z.union([z.string(), z.strictObject({ file: Name })], "expected a text or { file }");
export const ConnectOptions = z.strictObject({ dir: Name.optional(), timeoutMs: z.number().positive().optional() });
export const EditOptions = z.strictObject({ replace: z.boolean().optional(), force: z.boolean().optional() });
export const Goal = z.strictObject({ resource: Name, state: z.enum(["started", "stopped", "promoted"]) }).optional();

export const Suppositions = z.strictObject({
  now: z.date().optional(),
  load: Input.optional(),
  nodeUp: Names,
  nodeStandby: Names,
  nodeFail: Names,
  opFail: Names,
});
export type Suppositions = z.infer<typeof Suppositions>;

export function checked<T>(name: string, schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${[name, ...path].join(".")}: ${message}.`);
  throw new SystoleError("usage", faults.join(" "));
}

export async function sourceOf(input: z.infer<typeof Input>): Promise<Source> {
  if (typeof input !== "string") return readSourceFile(input.file);
  const name = "the text";
  // The other formats hold a text to their limit themselves.
  if (input.length > MAX_XML_BYTES && isXml(input)) {
    throw new SystoleError("unreadable", `Cannot read ${name}.`, [tooLarge(name, MAX_XML_BYTES)]);
  }
  return { name, text: input };
}
