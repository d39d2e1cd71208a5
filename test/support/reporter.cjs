const { reporters, Runner } = require("mocha");

/** Mocha's spec reporter, ending with the tests that were skipped and one line of totals. */
module.exports = class TotalsReporter extends reporters.Spec {
  #skipped = [];

  constructor(runner, options) {
    super(runner, options);
    runner.on(Runner.constants.EVENT_TEST_PENDING, (test) => this.#skipped.push(test.fullTitle()));
  }

  epilogue() {
    const { passes, failures, duration } = this.stats;
    const skipped = this.#skipped;
    if (failures > 0) reporters.Base.list(this.failures);
    if (skipped.length > 0) console.log(`\nSkipped:\n${skipped.map((title) => `  - ${title}`).join("\n")}`);
    console.log(`\nFinished in ${Math.round(duration / 1000)} s.`);
    console.log(`${passes} passed, ${failures} failed${skipped.length > 0 ? `, ${skipped.length} skipped` : ""}`);
  }
};
