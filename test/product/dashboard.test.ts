import { expect } from "chai";
import { join } from "node:path";
import { openTab, startBrowser } from "../support/browser.ts";
import { startCluster } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";
import { startWeb } from "../support/web.ts";

const MARKUP = `<img src=x onerror="alert(1)"><b>bold</b>`;

const RUDE_AGENT = `#!/bin/sh
case $1 in
  meta-data) echo '<resource-agent name="rude"><version>1.1</version><parameters/><actions/></resource-agent>' ;;
  start) echo 'ocf-exit-reason:${MARKUP}' >&2; exit 1 ;;
  monitor) exit 7 ;;
esac
`;

const CONFIGURATION = `
  property node-timeout=15s
  rsc_defaults resource-stickiness=100
  primitive address ocf:systole:dummy
  primitive app ocf:systole:dummy
  group shop address app
  primitive db ocf:systole:dummy
  order db-first Optional: db shop
  primitive spare ocf:systole:dummy meta target-role=Stopped
`;

describe("the dashboard, in Chromium", function () {
  this.timeout(180_000);
  let cluster, web, browser, tab, page;

  before(async function () {
    needs(this, "chromium");
    cluster = await startCluster({ configuration: CONFIGURATION, agents: { rude: RUDE_AGENT } });
    [web, browser] = await Promise.all([startWeb(cluster), startBrowser()]);
  });

  after(async () => {
    await browser?.close();
    await web?.stop();
    await cluster?.stop();
  });

  afterEach(async () => {
    const { requests = [], errors = [], close } = tab ?? {};
    tab = undefined;
    await close?.();
    expect(requests.filter(({ url }) => !url.startsWith(`${web.url}/`))).to.be.empty;
    // Chromium itself notes each request that fails, which some tests bring about.
    expect(errors.filter((error) => !error.startsWith("Failed to load resource"))).to.be.empty;
  });

  async function open(token = web.adminToken, options = {}) {
    tab = await openTab(browser, token ? `${web.url}/#token=${token}` : web.url, options);
    page = tab.page;
    if (token === web.adminToken || token === web.readerToken) await page.getByRole("grid").waitFor();
  }

  const sees = (text, within = page) => within.getByText(text).first().waitFor({ timeout: 90_000 });
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const row = (id) => page.getByRole("row").filter({ has: page.getByRole("rowheader", { name: id, exact: true }) });
  const dialog = (name) => page.getByRole("dialog", { name, exact: true });
  const focused = () => page.locator(":focus").textContent();
  const actionsSent = () => tab.requests.filter(({ url }) => url.endsWith("/actions")).length;
  const version = async () => (await cluster.status()).version;

  async function press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  }

  async function plan(id, verb, title) {
    await row(id).getByRole("rowheader").click();
    await button(`${verb}…`).click();
    await sees("Changes to the configuration", dialog(title));
    return dialog(title);
  }

  it("shows the cluster with no error, and takes the token out of the address bar", async () => {
    await open();
    await sees("All is well");
    const { controller } = await cluster.status();
    expect(await page.locator(".facts").textContent()).to.include(`QuorumYesController${controller}Nodes up3 of 3`);
    const column = 1 + Number((await cluster.locate("db")).at(-1));
    expect(await row("db").locator("> *").nth(column).textContent()).to.equal("Started");
    expect(await row("spare").textContent()).to.include("target-role is Stopped");
    await sees("start db on node");
    expect(page.url()).to.equal(`${web.url}/`);

    await row("app").getByRole("rowheader").click();
    await sees(/^app runs on node\d/, dialog("app"));
    await dialog("app").getByRole("link", { name: /^db;/ }).click();
    await sees(/^db runs on node\d/, dialog("db"));
    expect(tab.errors).to.be.empty;
  });

  it("asks for a token, refuses a wrong one, and keeps the right one until it is signed out", async () => {
    await open("wrong");
    await sees("does not accept that token");
    await sees("systole web token");
    await page.getByLabel("Token").fill(` ${web.adminToken} `);
    await press("Enter");
    await sees("All is well");
    await page.reload();
    await button("Sign out").click();
    await page.reload();
    await button("Sign in").waitFor();
  });

  it("stops a resource by keyboard alone, after its plan, and gives the focus back", async () => {
    await open();
    const before = await version();
    await press("/", "d", "b");
    await sees("1 resource");
    await press("ArrowDown", "ArrowRight");
    expect(await focused()).to.equal("Running");
    await press("Home", "Enter");
    await dialog("db").waitFor();
    await press("Tab", "Tab", "Tab");
    expect(await focused()).to.equal("Stop…");
    await press("Enter");
    await sees(/stop db on node\d/i, dialog("Stop db"));
    await press("Enter");
    expect([actionsSent(), await version()]).to.deep.equal([0, before]);

    await press("Tab", "Tab", "Tab", "Enter");
    await dialog("Stop db").waitFor({ state: "detached" });
    expect(await focused()).to.equal("Stop…");
    await press("Escape");
    expect(await focused()).to.equal("db");
    await sees("target-role is Stopped", row("db"));
    await cluster.ok("wait");
    expect(await cluster.locate("db")).to.be.undefined;
  });

  it("shows a plan again that went stale on its way, and does not act on it", async () => {
    await open();
    const shown = await plan("spare", "Start", "Start spare");
    const overtake = async (route) => {
      await cluster.ok("configure", "property", "batch-limit=17");
      await route.continue();
    };
    await page.route("**/actions", overtake, { times: 1 });
    await button("Start", shown).click();
    await sees("This is the new plan", shown);
    await cluster.ok("wait");
    expect(await cluster.locate("spare")).to.be.undefined;

    await button("Start", shown).click();
    await until("spare to run", () => cluster.locate("spare"));
  });

  it("moves a group to the node that is chosen, and clears that", async () => {
    await open();
    const target = (await cluster.locate("app")) === "node3" ? "node2" : "node3";
    await row("shop").getByRole("rowheader").click();
    await button("Move…").click();
    for (const node of ["node1", "node2", "node3", "node1", target]) {
      await page.getByLabel("Destination").selectOption(node);
    }
    const shown = dialog(`Move shop to ${target}`);
    await sees("Changes to the configuration", shown);
    await button("Move", shown).click();
    await until("app to move", async () => (await cluster.locate("app")) === target);
    await button("Clear move…").click();
    await button("Clear move").click();
    await until("the constraint to go", async () => !(await cluster.ok("configure", "show")).includes("cli-prefer"));
    expect(tab.errors).to.be.empty;
  });

  it("drains a node, shows how far that has come, and uncordons it", async () => {
    await open();
    const node = await cluster.locate("app");
    await page.getByRole("columnheader", { name: node }).click();
    await button("Drain…").click();
    await sees("app", dialog(`Drain ${node}`));
    await button("Drain").click();
    await sees(/(\d) of \1 have left · done/);
    expect(await cluster.locate("app")).to.not.equal(node);
    await button("Uncordon…").click();
    await button("Uncordon").click();
    await page.getByText(`Drain of ${node}`, { exact: true }).waitFor({ state: "detached" });
  });

  it("puts a node on standby, and brings it back", async () => {
    await open();
    await page.getByRole("columnheader", { name: "node2" }).click();
    for (const [verb, state] of [
      ["Standby", "standby"],
      ["Bring online", "online"],
    ]) {
      await button(`${verb}…`).click();
      await button(verb).click();
      await until(`node2 to be ${state}`, async () => (await cluster.status()).nodes[1].state === state);
    }
  });

  it("lets a read-only token see a plan, and tells it why it cannot act", async () => {
    await open(web.readerToken);
    const shown = await plan("app", "Stop", "Stop app");
    await sees("acting takes an admin token", shown);
    await button("Stop", shown).click({ force: true });
    expect(await button("Stop", shown).isDisabled()).to.be.true;
    expect(actionsSent()).to.equal(0);
  });

  it("follows the system's theme until another is chosen, and fits a narrow screen", async () => {
    await open(web.adminToken, { colorScheme: "dark", viewport: { width: 360, height: 700 } });
    const isDark = async () =>
      /^rgb\(\d\d,/.test(await page.evaluate("getComputedStyle(document.documentElement).backgroundColor"));
    expect(await isDark()).to.be.true;
    await page.getByRole("radio", { name: "Light" }).check();
    await page.reload();
    await page.getByRole("grid").waitFor();
    expect(await isDark()).to.be.false;
    expect(await page.evaluate("document.documentElement.scrollWidth")).to.equal(360);
  });

  it("shows markup in an exit reason as text, and cleans the failure up", async () => {
    await open();
    await cluster.ok("configure", "primitive", "rude", "ocf:test:rude");
    await page.getByRole("button", { name: /^rude / }).click();
    await sees(MARKUP, dialog("rude"));
    await sees(MARKUP, page.getByRole("region", { name: "Timeline" }));
    expect(await page.locator("main :is(img, b)").count()).to.equal(0);

    await cluster.ok("resource", "stop", "rude");
    await button("Clean up…").click();
    await button("Clean up").click();
    await sees("All is well");
  });

  it("names the holder of a volume, follows its move, and says when it is free", async () => {
    await open();
    await cluster.load(`primitive disk ocf:systole:pv params path=${join(cluster.scratch, "disk")} create=true`);
    const [locks, holder] = [page.getByRole("region", { name: "Volume locks" }), await cluster.locate("disk")];
    await sees(`held by ${holder}`, locks);
    const target = holder === "node1" ? "node2" : "node1";
    await cluster.ok("resource", "move", "disk", target);
    await sees(`held by ${target}`, locks);
    await cluster.ok("resource", "stop", "disk");
    await sees(/^free$/, locks);
    await cluster.ok("configure", "delete", "disk");
    await locks.waitFor({ state: "detached", timeout: 90_000 });
  });

  it("turns the pages of a long grid, keeps the focus in it, and searches them all", async () => {
    const ids = Array.from({ length: 60 }, (_, index) => `job${100 + index}`);
    await cluster.load(ids.map((id) => `primitive ${id} ocf:systole:dummy meta target-role=Stopped`).join("\n"));
    await open();
    await page.getByRole("searchbox").fill("job1");
    await sees("1–50 of 60 resources");
    await press("ArrowDown", "PageDown");
    await sees("51–60 of 60 resources");
    expect(await page.getByRole("rowheader").allTextContents()).to.eql(ids.slice(50));
    expect(await focused()).to.equal("job150");
    expect(await button("Next page").isDisabled()).to.be.true;

    await button("Previous page").click();
    await sees("1–50 of 60 resources");
    await page.getByRole("searchbox").fill("job159");
    await sees(/^1 resource$/);
    expect(await page.getByRole("rowheader").allTextContents()).to.eql(["job159"]);
    await cluster.ok("configure", "delete", ...ids);
  });

  it("says that it has lost the server, and recovers", async () => {
    await open();
    const shown = await plan("app", "Stop", "Stop app");
    await web.stop("SIGKILL");
    await sees(/Lost the server\. Not live since \d\d:\d\d:\d\d/);
    expect(await button("Stop", shown).isDisabled()).to.be.true;
    web = await startWeb(cluster, "--listen", String(web.port));
    await page.getByText("Live", { exact: true }).waitFor();
    await until("actions to be on", () => button("Stop", shown).isEnabled());
  });

  it("takes silence for a loss", async () => {
    await open();
    process.kill(web.pid, "SIGSTOP");
    await sees("Lost the server").finally(() => process.kill(web.pid, "SIGCONT"));
    await page.getByText("Live", { exact: true }).waitFor();
  });

  it("says that it has lost the cluster, keeps the last picture, and recovers", async () => {
    await open();
    await cluster.ok("local", "down");
    await sees("Lost the cluster");
    await sees("What you see is stale");
    await row("app").getByRole("rowheader").click();
    expect(await button("Stop…").isDisabled()).to.be.true;
    await cluster.ok("local", "up");
    await page.getByText("Live", { exact: true }).waitFor({ timeout: 90_000 });
    expect(await button("Stop…").isEnabled()).to.be.true;
    expect(await page.getByText("What you see is stale").count()).to.equal(0);
  });
});
