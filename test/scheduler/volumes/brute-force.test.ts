// The binder beside an oracle that tries every node for every pod, and every volume for every claim.
import { expect } from "chai";
import fc from "fast-check";
import { apart, claim, Depot, HOST, is, pod, volume } from "./depot.ts";

const NODES = ["n1", "n2", "n3"];
const ZONES = { n1: "east", n2: "east", n3: "west" };
const CORES = 2;
const size = fc.integer({ min: 1, max: 3 });
const cases = fc.record({
  volumes: fc.array(fc.record({ size, gold: fc.boolean(), nodes: fc.subarray(NODES, { minLength: 1 }) }), {
    minLength: 3,
    maxLength: 6,
  }),
  pods: fc.array(
    fc.record({
      claims: fc.array(fc.record({ size: fc.constantFrom(1, 1, 2, 3), gold: fc.constantFrom(false, false, true) }), {
        maxLength: 2,
      }),
      nodes: fc.subarray(NODES, { minLength: 1 }),
      cpu: fc.constantFrom(0, 1, 1, 2),
      shuns: fc.constantFrom(undefined, undefined, HOST, "zone"),
    }),
    { minLength: 2, maxLength: 4 },
  ),
});

/** `seated` is pairs of a pod and its node. */
function coexist(seated) {
  const clash = ([one, here], [other, there]) =>
    one !== other && one.shuns && other.shuns && (one.shuns === HOST ? here === there : ZONES[here] === ZONES[there]);
  const load = (node) => seated.reduce((sum, [{ cpu }, there]) => sum + (there === node ? cpu : 0), 0);
  return seated.every(
    (one) => one[0].nodes.includes(one[1]) && load(one[1]) <= CORES && !seated.some((other) => clash(one, other)),
  );
}

const fits = (want, offer, node) => offer.size >= want.size && (offer.gold || !want.gold) && offer.nodes.includes(node);

function canSupply([first, ...rest], free) {
  if (!first) return true;
  return free.some((offer, at) => fits(first.want, offer, first.node) && canSupply(rest, free.toSpliced(at, 1)));
}

function canSeat([first, ...rest], volumes, seated = []) {
  if (first) return NODES.some((node) => canSeat(rest, volumes, [...seated, [first, node]]));
  const wants = seated.flatMap(([{ claims }, node]) => claims.map((want) => ({ want, node })));
  return coexist(seated) && canSupply(wants, volumes);
}

function depotOf({ volumes, pods }) {
  const depot = new Depot({
    volumes: volumes.map(({ size, gold, nodes }, v) =>
      volume(`v${v}`, size, nodes.join(" "), { labels: { gold: `${gold}` } }),
    ),
    claims: pods.flatMap(({ claims }, p) =>
      claims.map(({ size, gold }, c) => claim(`c${p}-${c}`, size, { selector: gold ? is("gold", "true") : [] })),
    ),
    pods: pods.map(({ claims, nodes, cpu, shuns }, p) => {
      const spec = {
        nodeAffinity: [is(HOST, ...nodes)],
        requests: { cpu: `${cpu}` },
        ...(shuns && apart("shy", shuns)),
      };
      const more = { labels: shuns ? { app: "shy" } : {}, owner: { set: `s${p % 2}`, ordinal: p } };
      return pod(`p${p}`, claims.map((_, c) => `c${p}-${c}`).join(" "), spec, more);
    }),
  });
  for (const node of NODES)
    depot.label(node, { zone: ZONES[node] }).mark(node, { machine: { cores: CORES, memoryBytes: 1 } });
  return depot;
}

describe("the binder, beside brute force", () => {
  it("breaks no rule, seats all where that can be done, and then comes to rest", () => {
    const outcomes = { possible: 0, impossible: 0 };
    const agrees = (drawn) => {
      const { pods, volumes } = drawn;
      const depot = depotOf(drawn);
      const [seats, bindings] = [depot.seats(), depot.bindings()];
      const seated = pods.flatMap((each, p) => (seats[`p${p}`] ? [[each, seats[`p${p}`]]] : []));
      expect(coexist(seated), "the pods can coexist").to.equal(true);
      expect(new Set(Object.values(bindings)).size).to.equal(Object.keys(bindings).length);
      pods.forEach(({ claims }, p) =>
        claims.forEach((want, c) => {
          const [node, name] = [seats[`p${p}`], bindings[`c${p}-${c}`]];
          expect(node ? fits(want, volumes[name.slice(1)], node) : name === undefined).to.equal(true);
        }),
      );
      const isPossible = canSeat(pods, volumes);
      outcomes[isPossible ? "possible" : "impossible"]++;
      expect(seated.length === pods.length, "all are seated").to.equal(isPossible);
      if ((outcomes.possible + outcomes.impossible) % 8 > 0) return;
      depot.rest();
      for (const name of Object.keys(seats)) expect(depot.where(name)).to.have.length(1);
    };
    fc.assert(fc.property(cases, agrees), { seed: 6, numRuns: Number(process.env.BINDER_RUNS ?? 200) });
    expect(Math.min(outcomes.possible, outcomes.impossible)).to.be.above(40);
  });
});
