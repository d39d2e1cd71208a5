import { expect } from "chai";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { keyOf } from "../../src/cib/inventory/names.ts";
import { Inventory } from "../../src/cib/inventory/schema.ts";
import { readPaths } from "../../src/client/manifest-files.ts";
import { readSelection, select } from "../../src/client/selection.ts";
import { tempDir } from "../support/temp.ts";

const claim = (name, more = {}) => ({ name, request: "1Gi", accessModes: ["ReadWriteOnce"], ...more });

const INVENTORY = Inventory.parse({
  classes: [{ name: "fast", provisioner: "x" }],
  claims: [
    claim("data-10", { labels: { app: "db", tier: "b" } }),
    claim("data-9", { labels: { app: "db", tier: "a" } }),
    claim("logs"),
    claim("orders", { namespace: "shop", labels: { app: "db" } }),
  ],
  pods: [{ name: "logs", spec: { container: { name: "c" } } }],
});

const pick = (words, scope = {}) =>
  select(INVENTORY, readSelection(words.split(" "), scope))
    .map(({ section, item }) => `${section}:${keyOf(item)}`)
    .join(" ");

describe("naming objects as kubectl does", () => {
  for (const [words, scope, expected] of [
    ["pvc", {}, "claims:data-9 claims:data-10 claims:logs"],
    ["PersistentVolumeClaim", { namespace: "shop" }, "claims:shop/orders"],
    ["claims", { allNamespaces: true, selector: "app=db,!tier" }, "claims:shop/orders"],
    ["pvc", { selector: "tier in (a, c),app" }, "claims:data-9"],
    ["pvc", { selector: "tier!=a" }, "claims:data-10 claims:logs"],
    ["storageclasses.storage.k8s.io", { namespace: "shop" }, "classes:fast"],
    ["po,pvc logs", {}, "pods:logs claims:logs"],
    ["pvc/logs sc/fast pvc/logs", {}, "claims:logs classes:fast"],
    ["pvc shop/orders default/logs", {}, "claims:shop/orders claims:logs"],
    ["all", {}, "pods:logs"],
  ]) {
    it(`reads "${words}" with ${JSON.stringify(scope)}`, () => expect(pick(words, scope)).to.equal(expected));
  }

  for (const [words, scope, message] of [
    ["deployments", {}, "The kinds are"],
    ["statefulste", {}, 'Did you mean "statefulset"?'],
    ["constructor", {}, "is not a kind"],
    ["pvc orders", {}, 'add "-n shop"'],
    ["pvc log", {}, 'Did you mean "logs"?'],
    ["pvc/logs data-9", {}, "Expected KIND/NAME"],
    ["pvc logs", { selector: "a=b" }, "not both"],
    ["pvc logs", { allNamespaces: true }, "in place of -A"],
    ["pvc", { selector: "" }, "is not a label selector"],
    ["pvc", { namespace: "" }, "is not a namespace"],
  ]) {
    it(`refuses "${words}" with ${JSON.stringify(scope)}`, () => expect(() => pick(words, scope)).to.throw(message));
  }

  it("takes a directory's manifests by name, and those further down only if asked", async () => {
    const dir = tempDir();
    for (const name of ["sub", ".git"]) mkdirSync(join(dir, name));
    for (const name of ["b.yml", "a.yaml", "notes.md", ".a.yaml", "sub/c.json", ".git/d.yaml"]) {
      writeFileSync(join(dir, name), "");
    }
    const names = async (recursive) => (await readPaths([dir], recursive)).map((one) => relative(dir, one.name));
    expect(await names(false)).to.eql(["a.yaml", "b.yml"]);
    expect(await names(true)).to.eql(["a.yaml", "b.yml", "sub/c.json"]);
  });
});
