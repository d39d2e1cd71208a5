// The Chromium on PATH, kept from talking to anyone but the pages that it is sent to.
import { execFileSync } from "node:child_process";
import { chromium, type Browser, type BrowserContextOptions } from "playwright-core";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

export function startBrowser(): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const onlyLoopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
  return chromium.launch({ executablePath, args: [...QUIET, onlyLoopback, "--disable-gpu", "--no-first-run"] });
}

/** A tab with storage of its own. It notes every request, and every error that reaches the console. */
export async function openTab(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  const page = await context.newPage();
  const requests: { method: string; url: string }[] = [];
  const errors: string[] = [];
  context.on("request", (request) => requests.push({ method: request.method(), url: request.url() }));
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(`Uncaught ${error.message}`));
  await page.goto(url);
  return { page, requests, errors, close: () => context.close() };
}
