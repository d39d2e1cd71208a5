import { expect } from "chai";
import { getTasks } from "node-cron";
import { Timetable } from "../../src/controller/windows/timetable.ts";
import { calendar } from "../../src/daemon/calendar.ts";

const berlin = (cron: string) => ({ cron, timeZone: "Europe/Berlin", durationMs: 1000 });
const upcoming = (cron: string, from: string, count: number) =>
  new Timetable(calendar)
    .upcoming(berlin(cron), Date.parse(from), count)
    .map((time) => new Date(time).toISOString().slice(5, 16));

describe("the calendar of windows", () => {
  it("skips a time that summer time skips, and leaves no task behind", () => {
    const tasks = getTasks().size;
    expect(upcoming("30 2 * * *", "2030-03-30T00:00Z", 2)).to.eql(["03-30T01:30", "04-01T00:30"]);
    expect(getTasks().size).to.equal(tasks);
  });

  it("names a repeated time once, whenever it is asked", () => {
    for (const from of ["00:00", "00:29", "00:45", "00:59", "01:15"]) {
      expect(upcoming("30 2 * * *", `2030-10-27T${from}Z`, 2), from).to.eql(["10-27T01:30", "10-28T01:30"]);
    }
  });

  it("needs both the day of the month and the day of the week", () => {
    expect(upcoming("0 3 1-7 * sun", "2030-01-01T00:00Z", 2)).to.eql(["01-06T02:00", "02-03T02:00"]);
  });

  it("finds the latest of a month of openings in few questions", () => {
    let questions = 0;
    const timetable = new Timetable((schedule, wall) => (questions++, calendar(schedule, wall)));
    const [after, wall] = [Date.parse("2030-01-01T00:00Z"), Date.parse("2030-01-31T10:07:30Z")];
    expect(timetable.latest(berlin("* * * * *"), after, wall)).to.equal(Date.parse("2030-01-31T10:07Z"));
    expect(questions).to.be.below(60);
    expect(timetable.latest(berlin("0 0 1 6 *"), after, wall)).to.equal(undefined);
  });
});
