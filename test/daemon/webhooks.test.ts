import { expect } from "chai";
import { createHmac } from "node:crypto";
import { checkAlerts } from "../../src/cib/alert-checks.ts";
import { pauseAfter } from "../../src/daemon/alerts/http-post.ts";
import { Correspondent } from "../../src/daemon/alerts/notices.ts";
import { Webhooks } from "../../src/daemon/alerts/webhooks.ts";
import { startReceiver, startSecureReceiver } from "../support/receiver.ts";
import { until } from "../support/until.ts";

const setsOf = (values) => [{ values }];
const alertTo = (value, parameters = {}, meta = {}) => ({
  ...{ id: "ops", path: "webhook", parameters: setsOf(parameters), meta: setsOf(meta) },
  recipients: [{ value, parameters: [], meta: [] }],
});

describe("a webhook", () => {
  const endings = [];
  afterEach(() => endings.splice(0).forEach((end) => end()));

  async function rig(answer?, parameters = {}, meta = {}) {
    const { host, received, stop } = await startReceiver(answer);
    const warnings: string[] = [];
    const webhooks = new Webhooks({ node: "a", cluster: "c", warn: (message) => warnings.push(message) });
    webhooks.configure([alertTo(`http://me:hunter2@${host}/hunter3?hunter4`, parameters, meta)]);
    endings.push(
      stop,
      () => webhooks.close(),
      () => expect(warnings.join()).to.not.include("hunter"),
    );
    const tell = (text, more = {}) => webhooks.tell({ kind: "k", topic: "nodes", severity: "critical", text, ...more });
    const texts = async () => (await webhooks.outbox.emptied(), received.map(({ event }) => event.text));
    return { webhooks, received, warnings, tell, texts, stop };
  }

  it("posts JSON with the token and a signature", async () => {
    const { tell, texts, received } = await rig(undefined, { token: "t0ken", secret: "s3cret" });
    tell("é: password=hunter5");
    expect(await texts()).to.eql(["é: password=******"]);
    const [{ url, headers, body, event }] = received;
    const [, time, signature] = /^t=(\d+),sha256=(\w+)$/.exec(String(headers["systole-signature"]));
    expect(signature).to.equal(createHmac("sha256", "s3cret").update(`${time}.${body}`).digest("hex"));
    expect(headers).to.include({ authorization: "Bearer t0ken", "systole-event": event.id });
    expect(url).to.equal("/hunter3?hunter4");
  });

  it("tries again with the same body, no sooner than it is asked to, and keeps the order", async () => {
    const { tell, texts, received } = await rig((response, earlier) =>
      response.writeHead(earlier === 0 ? 429 : 204, { "retry-after": "2" }).end(),
    );
    tell("first");
    tell("second");
    expect(await texts()).to.eql(["first", "first", "second"]);
    expect(received[1].body).to.equal(received[0].body);
    expect(received[1].atMs - received[0].atMs).to.be.above(1900);
  });

  for (const [status, tries] of [
    [302, 1],
    [404, 1],
    [408, 2],
    [503, 2],
  ]) {
    it(`is given up after try ${tries} on HTTP ${status}`, async () => {
      const { tell, texts, warnings } = await rig(
        (response) => response.writeHead(status, { location: "/x" }).end(),
        {},
        { retries: "1" },
      );
      tell("x");
      expect(await texts()).to.have.length(tries);
      expect(warnings.at(-1)).to.match(new RegExp(`^alert ops to recipient 1 failed: HTTP ${status}.*given up`));
    });
  }

  it("waits for an answer no longer than its timeout, and names a refused connection", async () => {
    const { tell, texts, warnings, stop } = await rig(() => undefined, {}, { retries: "0", timeout: "200ms" });
    tell("x");
    await texts();
    stop();
    tell("y");
    await texts();
    expect(warnings.join()).to.match(/no answer within 200ms.*ECONNREFUSED/);
  });

  it("sends nothing to a server whose certificate it cannot trust", async () => {
    const { host, received, stop } = await startSecureReceiver();
    endings.push(stop);
    const { tell, texts, warnings, webhooks } = await rig();
    webhooks.configure([alertTo(`https://${host}/hunter3`, { token: "hunter2" }, { retries: "0" })]);
    tell("x");
    await texts();
    expect(received).to.eql([]);
    expect(warnings.join()).to.include("UNABLE_TO_VERIFY_LEAF_SIGNATURE");
  });

  it("is not tried again once it is deleted", async () => {
    const { tell, texts, warnings, webhooks } = await rig((response) => response.writeHead(500).end());
    tell("first");
    tell("second");
    await until("the first failure", () => warnings.length);
    webhooks.configure([]);
    expect(await texts()).to.eql(["first"]);
  });

  it("is tried again with a token that has been changed meanwhile", async () => {
    const { tell, texts, warnings, webhooks, received } = await rig(
      (response, earlier) => response.writeHead(earlier ? 200 : 500).end(),
      { token: "old" },
    );
    tell("x");
    await until("the first failure", () => warnings.length);
    webhooks.configure([alertTo(`http://me:hunter2@${received[0].headers.host}/hunter3?hunter4`, { token: "new" })]);
    await texts();
    expect(received.map(({ headers }) => headers.authorization)).to.eql(["Bearer old", "Bearer new"]);
  });

  it("hears of an event once, and of routine only if it asks", async () => {
    for (const [routine, expected] of [
      ["false", ["once"]],
      ["true", ["once", "routine"]],
    ] as const) {
      const { tell, texts } = await rig(undefined, {}, { routine });
      tell("once", { key: "same" });
      tell("again", { key: "same" });
      tell("routine", { severity: "info" });
      expect(await texts()).to.eql(expected);
    }
  });

  it("doubles its pause up to a minute, and bounds what Retry-After asks", () => {
    expect([1, 2, 3, 7, 100].map((tries) => pauseAfter(tries, undefined, 0))).to.eql([
      1000, 2000, 4000, 60_000, 60_000,
    ]);
    const asked = ["0", "7", "99999", "soon", new Date(9000).toUTCString()];
    expect(asked.map((text) => pauseAfter(1, text, 0))).to.eql([1000, 7000, 300_000, 1000, 9000]);
  });

  it("is refused for what cannot be sent, in words that show no secret", () => {
    const alerts = [
      alertTo("ftp://hunter2"),
      alertTo("https://x/hunter2", { token: "hunter2\n", tokn: "hunter2" }, { retries: "101" }),
    ];
    const causes = [...checkAlerts({ alerts } as never)].map(({ cause }) => cause);
    expect(causes.join("\n"))
      .to.match(/not a URL.*\n.*token cannot.*\n.*no attribute "tokn".*\n.*retries/)
      .and.not.include("hunter2");
  });
});

describe("what a node tells webhooks", () => {
  const kinds = (notices) => notices.map(({ kind }) => kind);

  it("is a loss of quorum and its end, if it is the first of those that hear each other", () => {
    const course = [false, true, true, false].map((isCutOff) => ({ isCutOff, heard: ["a", "b"], silent: ["c"] }));
    const [first, second] = [new Correspondent("a"), new Correspondent("b")];
    expect(kinds(course.flatMap((earshot) => first.listened(earshot)))).to.eql(["quorum-lost", "quorum-regained"]);
    expect(course.flatMap((earshot) => second.listened(earshot))).to.eql([]);
  });

  it("is what has newly become blocked, and that nothing is any more", () => {
    const correspondent = new Correspondent("a");
    const told = [[], ["db", "ip"], ["db"], ["db", "ip", "web"], [], []].flatMap((ids) =>
      correspondent.overseen({ quorum: true, resources: ids.map((id) => ({ id, blocked: "why" })) } as never),
    );
    expect(told.map(({ text }) => text)).to.eql([
      "Blocked: db, ip: why",
      "Blocked: web: why",
      "Nothing is blocked any more.",
    ]);
  });

  it("is a drain that fails or times out, and no other turn of one", () => {
    const told = (["begun", "evicting", "forcing", "done", "cancelled", "failed", "timed-out"] as const).flatMap(
      (state) => new Correspondent("a").happened({ type: "drain", member: "b", state, why: "db stays." }),
    );
    expect(told.map(({ kind, node, text }) => [kind, node, text])).to.eql([
      ["drain-failed", "b", "The drain of b failed: db stays."],
      ["drain-failed", "b", "The drain of b timed out: db stays."],
    ]);
  });

  it("is one event for a device that fails, however often it is tried under one verdict", () => {
    const failure = { type: "fence", target: "b", action: "off", ok: false, why: "lost", error: "no route" } as const;
    const [first, again, otherDevice, otherVerdict] = [
      { device: "bmc", change: "c1" },
      { device: "bmc", change: "c1" },
      { device: "pdu", change: "c1" },
      { device: "bmc", change: "c2" },
    ].flatMap((attempt) => new Correspondent("a").happened({ ...failure, ...attempt }));
    expect(first).to.include({
      kind: "fence-failed",
      severity: "critical",
      text: "b could not be fenced by bmc: no route",
    });
    expect(again.key).to.equal(first.key);
    expect(new Set([first.key, otherDevice.key, otherVerdict.key]).size).to.equal(3);
  });

  it("is a loss with fencing off too, but neither the end of a fence nor a shutdown", () => {
    const severityOf = (why, silentMs?) =>
      new Correspondent("a").happened({ type: "member", member: "b", state: "down", why, silentMs })[0].severity;
    expect(severityOf("it fell silent, and fencing is off", 3000)).to.equal("critical");
    expect(severityOf("it does not answer the controller, and fencing is off")).to.equal("critical");
    expect([severityOf("bmc fenced it", 4000), severityOf("it shut down")]).to.eql(["info", "info"]);
  });
});
