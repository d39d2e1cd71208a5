import { readFileSync } from "node:fs";
import { expect } from "chai";
import { emptyConfiguration, objectIds } from "../../src/cib/resources.ts";
import { survey } from "../../src/client/import/survey.ts";

const STICKINESS = "resource-stickiness";
const input = (name) => readFileSync(new URL(`../inputs/${name}`, import.meta.url), "utf8");
const surveyOf = (text, members?) => survey({ name: "site", text }, members);
const reasonsIn = ({ omissions }) => Object.fromEntries(omissions.map(({ id, why }) => [id, why]));
const changesIn = ({ plan }) =>
  [plan.actions, ...plan.later]
    .flat()
    .filter(({ action }) => ["start", "stop", "fence"].includes(action))
    .map(({ action, resource, node }) => `${action} ${resource ?? ""}@${node}`);
const failureOf = (promise) =>
  promise.then(
    () => expect.fail("it was accepted"),
    (error) => error,
  );

describe("import", () => {
  it("names all that does not carry over from a CIB, and plans the rest from its status", async () => {
    const found = await surveyOf(input("site-with-everything.xml"));
    const reasons = reasonsIn(found);

    const carried = ["address", "mailer", "mailer-with-address", "cib-bootstrap-options"];
    expect(objectIds(found.configuration)).to.have.members(carried);
    expect(found.configuration.nodes.map(({ name }) => name)).to.eql(["node1", "node2"]);
    expect(reasons.observer).to.include("ACLs");
    expect(reasons.monitoring).to.include("ACLs");
    expect(reasons.edge).to.include("remote nodes");
    expect(reasons.vm).to.include("guest nodes");
    expect(reasons.shop).to.include("bundles");
    expect(reasons.httpd).to.equal("it runs in the bundle shop");
    expect(reasons.dlm).to.include("Corosync");
    expect(reasons.archive).to.equal("it needs dlm");
    expect(reasons.cache).to.include("it runs on edge");
    expect(reasons).to.include.keys("dlm-clone", "dlm-first", "address-first", "address-not-on-edge");
    expect(changesIn(found)).to.eql(["start mailer@node2"]);
  });

  it("is in maintenance mode whichever set of properties is in force", async () => {
    const set = (id, score) => `<cluster_property_set id="${id}" score="${score}">
      <nvpair id="${id}-mode" name="maintenance-mode" value="false"/></cluster_property_set>`;
    const { proposal } = await surveyOf(`<cib><configuration><crm_config>${set("low", 1)}${set("high", 2)}</crm_config>
      <nodes/><resources/><constraints/></configuration></cib>`);
    const { properties } = proposal.apply(emptyConfiguration()).configuration;
    expect(properties.map(({ values }) => values["maintenance-mode"])).to.eql(["true", "true"]);
  });

  it("lets a default under a rule outrank the stickiness that a new cluster has", async () => {
    const founded = {
      ...emptyConfiguration(),
      resourceDefaults: [{ id: "rsc-options", values: { [STICKINESS]: "1" } }],
    };
    const ranked = async (...sets) => {
      const { proposal } = await surveyOf(sets.map((set) => `rsc_defaults ${set}\n`).join(""));
      return proposal.apply(founded).configuration.resourceDefaults.flatMap(({ values }) => values[STICKINESS] ?? []);
    };
    const office = `office: rule date spec hours=9-16 ${STICKINESS}=500`;
    expect(await ranked(office)).to.eql(["500", "1"]);
    expect(await ranked("other: priority=2", office, `rsc-options: ${STICKINESS}=0`)).to.eql(["500", "0"]);
    expect(await ranked(`rsc-options: ${STICKINESS}=0`, office)).to.eql(["0", "500"]);
  });

  it("passes over what crmsh remarks before it prints, but takes no remarks alone for a configuration", async () => {
    const remarks = "\x1b[33mWARNING\x1b[0m: (unpack_config) Blind faith\nINFO: building help index\n";
    expect(objectIds((await surveyOf(`${remarks}primitive a Dummy\n`)).configuration)).to.eql(["a"]);
    expect((await failureOf(surveyOf(remarks))).kind).to.equal("unreadable");
  });

  it("names what is tied to a container, plug-ins with bare names and paths for agents", async () => {
    const meta = '<meta_attributes><nvpair name="container" value="vm"/></meta_attributes>';
    const primitive = (id, body = "") => `<primitive id="${id}" class="ocf" provider="a" type="b">${body}</primitive>`;
    const xml = `<resources>${primitive("vm")}${primitive("one", meta)}<group id="g">${primitive("two")}${meta}</group></resources>`;
    const text = "primitive box ocf:a:lxc params container=box\nprimitive power stonith:ssh\nprimitive odd ocf:a:/b\n";

    expect(reasonsIn(await surveyOf(xml))).to.have.keys("one", "g", "two");
    expect(reasonsIn(await surveyOf(text))).to.have.keys("power", "odd");
  });

  it("finds what crmsh prints as XML, and misses the last fence device", async () => {
    const found = await surveyOf(`primitive sbd stonith:external/sbd
property have-watchdog=true
primitive httpd ocf:a:b
xml <bundle id="shop"> \\
  <podman image="shop"/><crmsh-ref id="httpd"/> \\
</bundle>
xml <acls><acl_role id="observer"/><acl_target id="bob"/></acls>
`);

    expect(reasonsIn(found)).to.have.keys("sbd", "shop", "httpd", "observer", "bob");
    expect(found.cautions.join()).to.include("No fence device carries over").and.include("watchdog-device");
  });

  it("does the same for crm text, as if nothing ran", async () => {
    const found = await surveyOf(`node 1: node1
node edge:remote
primitive edge ocf:pacemaker:remote \\
  params server=10.0.0.9
primitive vm VirtualDomain meta remote-node=guest
primitive cache ocf:systole:dummy
primitive web ocf:systole:dummy
primitive front ocf:systole:dummy
primitive disk Filesystem params device="/dev/a" directory="/a" fstype=gfs2
primitive job upstart:job
primitive power stonith:external/ipmi
primitive httpd apache
group share web disk front
bundle shop docker image=shop primitive httpd
location cache-in-guest cache 100: guest
role observer read xpath:"/cib"
acl_target monitoring observer
`);
    const reasons = reasonsIn(found);

    expect(objectIds(found.configuration)).to.have.members(["share", "web"]);
    expect(reasons).to.include.keys("edge", "vm", "shop", "httpd", "observer", "monitoring", "cache-in-guest");
    expect(reasons.cache).to.include("places it on guest");
    expect(reasons.disk).to.include("fstype=gfs2");
    expect(reasons.front).to.equal("it needs disk");
    expect(reasons.job).to.include("class upstart");
    expect(reasons.power).to.include("Linux-HA");
    expect(found.cautions.join()).to.include("would be started a second time");
    expect(changesIn(found)).to.eql(["start web@node1"]);
  });

  it("leaves behind what must run with something that is left behind, and not what merely prefers to", async () => {
    const found = await surveyOf(`primitive dlm ocf:pacemaker:controld
${["a", "b", "c", "d", "e"].map((id) => `primitive ${id} ocf:systole:dummy`).join("\n")}
colocation one inf: a dlm
colocation two inf: ( b c ) a
colocation three 100: d dlm
order four Optional: dlm e
`);
    expect(objectIds(found.configuration)).to.have.members(["d", "e"]);
  });

  it("warns of two nodes, unless the cluster has a third voter", async () => {
    const text = "node node1\nnode node2\n";
    expect((await surveyOf(text)).cautions.join()).to.include("--witness");
    expect((await surveyOf(text, { hosts: ["node1", "node2"], voters: 3 })).cautions.join()).to.not.include("witness");
  });

  it("points at a mistake by its own line, after what it has set aside", async () => {
    const error = await failureOf(
      surveyOf("bundle shop docker \\\n image=a\norder o shop wbe\n  \nlocation l nothing 1: n\n"),
    );
    expect(error.kind).to.equal("invalid");
    expect(error.problems.map(({ at }) => at?.line)).to.include(5);
  });

  it("refuses an empty input, and manifests", async () => {
    expect((await failureOf(surveyOf("\n"))).message).to.include("is empty");
    expect((await failureOf(surveyOf(input("claim-too-large.yaml")))).message).to.include("systole apply");
  });
});
