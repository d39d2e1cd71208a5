// `npm run test:krbd`: the rbd and mount agents on the kernel's own RBD driver. Each test goes on from the one before.
import { expect } from "chai";

import { CephLab, FREE, type Image } from "../support/ceph.ts";
import { needs } from "../support/needs.ts";
import { asParameters, DONE, Guest, prepareGuests } from "./guest.ts";

describe("an ext4 filesystem on an image with map=krbd", () => {
  const lab = new CephLab();
  let image: Image;
  let guests: Guest[] = [];
  let node1: Guest, node2: Guest;

  function call(guest: Guest, agent: "rbd" | "mount", action: string, generation = "1.1", released = "") {
    const own: Record<string, string> =
      agent === "rbd"
        ? { name: image.name, user: "systole", ceph_timeout: "60" }
        : { rbd: "disk.rbd", directory: "/srv/data", fstype: "ext4" };
    const meta = { CRM_meta_on_node: guest.name, CRM_meta_interval: "10000", CRM_meta_timeout: "360000" };
    return guest.call(agent, action, {
      ...asParameters({ ...own, ...meta }),
      OCF_RESOURCE_INSTANCE: `disk.${agent}`,
      SYSTOLE_CLUSTER_ID: "ours",
      SYSTOLE_GENERATION: generation,
      SYSTOLE_RELEASED_NODES: released,
    });
  }

  const append = (guest: Guest, text: string) => guest.run(`echo ${text} >>/srv/data/log && sync /srv/data/log`);

  before(async function () {
    needs(this, "ceph", "qemu");
    await lab.up();
    image = await lab.createImage({ features: "layering,exclusive-lock" });
    const qemuArguments = await prepareGuests(lab);
    guests = [(node1 = new Guest("node1", qemuArguments)), (node2 = new Guest("node2", qemuArguments))];
    await Promise.all(guests.map((guest) => guest.answer()));
  });

  after(async () => {
    await Promise.all(guests.map((guest) => guest.powerOff()));
    await lab.down();
  });

  it("is mapped, formatted and mounted", async () => {
    expect(await call(node1, "rbd", "start")).to.eql(DONE);
    expect(await call(node1, "mount", "start")).to.eql(DONE);
    expect(await append(node1, "first")).to.eql(DONE);
    expect(await node1.run(`findmnt -no SOURCE /srv/data; realpath /dev/rbd/${image.spec}`)).to.eql({
      rc: 0,
      output: "/dev/rbd0\n/dev/rbd0",
    });
    expect(await call(node1, "rbd", "monitor")).to.eql(DONE);
    expect(await call(node1, "mount", "monitor")).to.eql(DONE);
    expect(await image.locks()).to.have.length(1);
  });

  it("is refused to a second node while the first may be alive", async () => {
    const { rc, output } = await call(node2, "rbd", "start", "1.2");
    expect(output).to.include("is held by node node1");
    expect(rc).to.equal(1);
    expect(await append(node1, "second")).to.eql(DONE);
  });

  it("is taken from a node that still has it mounted, whose writes then fail", async () => {
    expect(await call(node2, "rbd", "start", "1.3", "node1")).to.eql(DONE);
    expect(await call(node2, "mount", "start", "1.4", "node1")).to.eql(DONE);
    expect((await append(node1, "stale")).rc).to.not.equal(0);
    expect(await append(node2, "third")).to.eql(DONE);
    expect((await call(node1, "rbd", "monitor")).output).to.include("node1 has lost");
  });

  it("is let go by the loser without harm to the winner", async () => {
    expect(await call(node1, "mount", "stop")).to.eql(DONE);
    expect(await call(node1, "rbd", "stop")).to.eql(DONE);
    expect(await append(node2, "fourth")).to.eql(DONE);
    expect(await image.claim()).to.eql(["ours/node2/1.3"]);
  });

  it("is free after a stop, and moves back with every acknowledged write", async () => {
    expect(await call(node2, "mount", "stop")).to.eql(DONE);
    expect(await call(node2, "rbd", "stop")).to.eql(DONE);
    expect(await image.holders()).to.eql(FREE);

    expect(await call(node1, "rbd", "start", "1.5", "node2")).to.eql(DONE);
    expect((await node1.run("e2fsck -fn /dev/rbd0")).rc).to.equal(0);
    expect(await call(node1, "mount", "start", "1.6", "node2")).to.eql(DONE);
    expect(await node1.run("cat /srv/data/log")).to.eql({ rc: 0, output: "first\nsecond\nthird\nfourth" });
  });
});
