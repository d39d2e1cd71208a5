import { needs } from "../support/needs.ts";
import { ChurnLab, type Kind, KINDS } from "./churn.ts";

describe("deleting and making again at once, on RBD", function () {
  this.timeout(180_000);
  const lab = new ChurnLab();

  before(async function () {
    needs(this, "ceph");
    await lab.up();
  });

  after(() => lab.down());

  for (const [kind, what] of Object.entries(KINDS)) {
    it(`finds no image locked and binds no volume twice for ${what}`, () => lab.play(kind as Kind, 3));
  }
});
