import { expect } from "chai";

import { afterSurvey } from "../../src/cluster/locks/audit.ts";
import { readLocks } from "../../src/cluster/locks/errands.ts";
import { describeGaps, surveyLocks } from "../../src/cluster/locks/survey.ts";

const NODES = ["node1", "node2", "node3"];
const site = { id: "db", resource: "db", type: "rbd", parameters: {} } as const;
const claim = (owner: string) => `lock\tclaim\t${owner}\tclient.1\t\tdb\t`;
const WATCHER = "lock\twatcher\t\t\t10.0.0.7:0/1\t\t";

function overviewOf({ holder = "", states = {}, waitingFor = [] }) {
  const nodes = NODES.map((name) => ({ name, state: states[name] ?? "online", holds: name === holder ? ["db"] : [] }));
  return { nodes, resources: [{ id: "db", waitingFor }] } as never;
}

/** Each look gets the next of `looks`: the lines that the agent prints, or undefined for silence. */
function survey(looks: (string[] | undefined)[], scene = {}) {
  const overview = overviewOf(scene);
  const send = async () => {
    const lines = looks.length > 1 ? looks.shift() : looks[0];
    return lines && { readings: [{ locks: readLocks(lines.join("\n")) }] };
  };
  return surveyLocks({ cluster: "c", overview: async () => overview, send }, [{ site, nodes: NODES }], overview);
}

const standings = async (...args: Parameters<typeof survey>) =>
  (await survey(...args)).findings.map(({ standing }) => standing);

describe("a survey of the locks", () => {
  it("counts an image's users as those of its claim", async () => {
    expect(await standings([[claim("c/node1/1.1"), WATCHER]], { holder: "node1" })).to.eql(["held", "held"]);
    expect(await standings([[claim("c/node1/1.1"), WATCHER]], { holder: "node2" })).to.eql(["stale", "stale"]);
    expect(await standings([[claim("d/node1/1.1"), WATCHER]], { holder: "node1" })).to.eql(["foreign", "foreign"]);
    expect(await standings([[WATCHER]])).to.eql(["foreign"]);
  });

  it("raises no alarm when the resource moves, however often, while it looks", async () => {
    expect(await standings([[claim("c/node1/1.1")], [claim("c/node2/1.2")]], { holder: "node2" })).to.eql(["held"]);
    expect(await standings([[claim("c/node1/1.1")], [claim("c/node1/1.3")]], { holder: "node2" })).to.eql(["passing"]);
    expect(await standings([[claim("c/node1/1.1")], []])).to.eql([]);
  });

  it("accounts for a fenced node's claim only while a start is about to take it over", async () => {
    const [looks, states] = [[[claim("c/node1/1.1")]], { node1: "offline" }];
    expect(await standings(looks, { states, waitingFor: ["start db on node2"] })).to.eql(["passing"]);
    expect(await standings(looks, { states })).to.eql(["stale"]);
    expect(await standings(looks, { states: { node1: "lost" } })).to.eql(["lost"]);
  });

  it("reads an image through the next node if one is silent, and names the last if all are", async () => {
    expect(await survey([undefined, []])).to.eql({ read: new Set(["db"]), findings: [], gaps: [] });
    expect(describeGaps((await survey([undefined])).gaps)).to.eql([
      "The locks of db were not read on node3: it did not answer in time.",
    ]);
  });

  it("leaves the audit a finding, with its date, until the volume is seen without it", async () => {
    const found = afterSurvey([], await survey([[WATCHER]]), () => false, 1);
    const retrying = await survey([[WATCHER]], { waitingFor: ["start db on node1"] });
    expect(found.map(({ firstSeen }) => firstSeen)).to.eql([1]);
    expect(afterSurvey(found, retrying, () => false, 2)).to.eql(found);
    expect(afterSurvey(found, await survey([undefined]), () => true, 2)).to.eql(found);
    expect(afterSurvey(found, await survey([[]]), () => false, 2)).to.eql([]);
  });
});
