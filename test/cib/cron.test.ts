import { expect } from "chai";
import fc from "fast-check";
import { createTask } from "node-cron";
import { cronSchedule } from "../../src/cib/cron.ts";

function expectToRun(expression: string) {
  const task = createTask(expression, () => undefined, { timezone: "UTC" });
  try {
    expect(task.getNextRuns(1)[0], expression).to.be.instanceOf(Date);
  } finally {
    void task.destroy();
  }
}

describe("a cron schedule", () => {
  it("reads the usual spellings, and node-cron runs them", () => {
    const words = ["@hourly", "@DAILY", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"];
    const fields = [" 30\t2 * * MON-fri ", "*/15 0-6/2,22 1,15 jan-jun 7", "* * * * * *", "0 0 29 2 1", "05 03 * * *"];
    for (const text of [...words, ...fields]) expectToRun(cronSchedule.read(text));
    expect(cronSchedule.read("Off")).to.equal("off");
  });

  it("refuses what is malformed, out of range, or never comes", () => {
    const malformed = ["", "daily", "@reboot", "* * * *", "* * * * * * *", "1,,2 * * * *", "5/2 * * * *", "** * * * *"];
    const impossible = ["60 * * * *", "0 24 * * *", "0 0 0 * *", "*/0 * * * *", "9-3 * * * *", "0 0 30 feb *"];
    for (const text of [...malformed, ...impossible]) expect(cronSchedule.read(text), text).to.equal(undefined);
  });

  it("accepts only what node-cron can run", () => {
    const field = (most: number, ...names: string[]) => {
      const value = fc.oneof(fc.nat(most + 1).map(String), fc.constantFrom("1", "02", `${most}`, ...names));
      const range = fc.oneof(
        fc.constant("*"),
        fc.tuple(value, value).map((ends) => ends.join("-")),
      );
      const stepped = fc.tuple(range, fc.nat(8)).map((parts) => parts.join("/"));
      return fc.array(fc.oneof(value, range, stepped), { minLength: 1, maxLength: 2 }).map(String);
    };
    const fields = fc.tuple(field(59), field(23), field(31, "30"), field(12, "feb", "apr"), field(7, "sun", "sat"));
    const accepted = fc.sample(fields, { seed: 1, numRuns: 2000 }).flatMap((f) => cronSchedule.read(f.join(" ")) ?? []);
    expect(accepted.length).to.be.above(100);
    accepted.forEach(expectToRun);
  });
});
