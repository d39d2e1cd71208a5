import { parseArgs } from "node:util";

/** Reads flags of the same types as their defaults. On bad input it says so, and exits with 64. */
export function readFlags<Flags extends Record<string, number | boolean | string>>(command: string, defaults: Flags) {
  const entries = Object.entries(defaults);
  const options = Object.fromEntries(
    entries.map(([name, value]) => [name, { type: typeof value === "boolean" ? "boolean" : "string" } as const]),
  );
  try {
    const { values } = parseArgs({ options });
    const read = entries.map(([name, fallback]) => {
      const given = values[name];
      if (given === undefined || typeof fallback !== "number") return [name, given ?? fallback];
      if (!/^\d{1,9}$/.test(String(given))) throw new Error(`--${name} takes a whole number, not "${given}".`);
      return [name, Number(given)];
    });
    return Object.fromEntries(read) as { [Name in keyof Flags]: Flags[Name] extends boolean ? boolean : Flags[Name] };
  } catch (error) {
    const usage = entries.map(([name, value]) =>
      typeof value === "boolean" ? `[--${name}]` : `[--${name} ${value || "…"}]`,
    );
    console.error(`${(error as Error).message}\nUsage: npm run ${command} -- ${usage.join(" ")}`);
    process.exit(64);
  }
}
