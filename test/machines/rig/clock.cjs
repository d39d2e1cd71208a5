// A preload that shifts the wall clock of one process by the milliseconds in the file that LAB_CLOCK names.
const { readFileSync } = require("node:fs");

const REREAD_MS = 100;
const RealDate = Date;
let [shiftMs, readAt] = [0, -Infinity];

function now() {
  if (performance.now() - readAt > REREAD_MS) {
    [shiftMs, readAt] = [Number(readFileSync(process.env.LAB_CLOCK, "utf8")), performance.now()];
  }
  return RealDate.now() + shiftMs;
}

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, name) => (name === "now" ? now : Reflect.get(target, name)),
});
