// Makes docs/dashboard.png from a real local cluster: npx tsx test/product/screenshot.ts
import { fileURLToPath } from "node:url";
import { openTab, startBrowser } from "../support/browser.ts";
import { startWeb } from "../support/web.ts";
import { startShowcase } from "./showcase.ts";

const path = fileURLToPath(new URL("../../docs/dashboard.png", import.meta.url));

const cluster = await startShowcase();
const web = await startWeb(cluster);
const browser = await startBrowser();
try {
  const { page } = await openTab(browser, `${web.url}/#token=${web.adminToken}`, {
    reducedMotion: "reduce",
    viewport: { width: 1480, height: 860 },
  });
  await page.getByText("held by").first().waitFor();
  await page.getByRole("radio", { name: "Nodes" }).check();
  await page.getByText("fence node3").waitFor();
  await page.screenshot({ path });
} finally {
  await browser.close();
  await web.stop();
  await cluster.stop();
}
