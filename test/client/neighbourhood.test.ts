import { expect } from "chai";
import { MAX_LINKS, MAX_NEIGHBOURS, neighbourhoodOf } from "../../src/client/neighbourhood.ts";
import { configurationOf } from "../support/formats.ts";
import { aClaim, aPod, aVolume, holding } from "../support/inventories.ts";

const primitives = (ids) => ids.map((id) => `primitive ${id} ocf:systole:dummy\n`).join("");
const linksOf = ({ links }) => links.map(({ from, to, kind }) => `${from} ${to} ${kind}`);

describe("the neighbourhood of a resource", () => {
  const configuration = configurationOf(`${primitives(["disk", "db", "web", "ping", "alone"])}
    group data disk db
    clone pings ping
    order data-first data web
    colocation apart -inf: data pings`);

  it("follows groups, orders and colocations either way, nearest first", () => {
    const graph = neighbourhoodOf(configuration, "web");
    const listed = graph.resources.map(({ id, kind }) => `${id} ${kind}`);
    expect(listed).to.eql(["web primitive", "db group", "disk group", "ping clone"]);
    expect(linksOf(graph)).to.have.members(["disk db group", "db web order", "ping disk colocation"]);
    expect(graph.links.at(-1)).to.include({ id: "apart", score: -1_000_000 });
    expect(graph.truncated).to.equal(false);
  });

  it("takes a group for its members, and refuses a name that is unknown", () => {
    expect(neighbourhoodOf(configuration, "data").resources[0].id).to.equal("disk");
    expect(neighbourhoodOf(configuration, "alone").links).to.eql([]);
    expect(() => neighbourhoodOf(configuration, "weeb")).to.throw('Did you mean "web"?');
  });

  it("shows the volumes of a pod", () => {
    const claims = [aClaim("data", { uid: "u", volumeName: "disk" })];
    const volumes = [aVolume("disk", { claimRef: { namespace: "default", name: "data", uid: "u" } })];
    const graph = neighbourhoodOf(holding({ claims, volumes, pods: [aPod("web", ["data"])] }), "web");
    expect(graph.resources.map(({ kind }) => kind)).to.eql(["pod", "volume", "volume"]);
    expect(linksOf(graph)).to.eql(["volume_disk.mount web volume", "volume_disk.lock volume_disk.mount volume"]);
  });

  it("is bounded, and says so", () => {
    const ids = Array.from({ length: 60 }, (_, index) => `r${index}`);
    const graph = neighbourhoodOf(configurationOf(`${primitives(ids)}colocation all -inf: ${ids.join(" ")}`), "r7");
    expect([graph.resources.length, graph.links.length, graph.truncated]).to.eql([MAX_NEIGHBOURS, MAX_LINKS, true]);
  });
});
