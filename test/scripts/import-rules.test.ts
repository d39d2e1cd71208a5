import { expect } from "chai";
import { ESLint } from "eslint";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import tseslint from "typescript-eslint";
import { packageRoot } from "../../src/runtime/package-root.ts";

describe("the import rules", () => {
  const eslint = new ESLint({ cwd: packageRoot(), overrideConfig: tseslint.configs.disableTypeChecked });

  async function isRefused(folder: string, code: string) {
    const [{ messages }] = await eslint.lintText(code, { filePath: `src/${folder}/sample.ts` });
    expect(messages.filter(({ fatal }) => fatal)).to.be.empty;
    return messages.some(({ ruleId }) => ruleId.startsWith("no-restricted-"));
  }

  it("cover every folder of src", async () => {
    for (const folder of readdirSync(join(packageRoot(), "src"))) {
      expect(await isRefused(folder, 'import "ioredis";'), folder).to.equal(folder !== "store");
      expect(await isRefused(folder, 'import "winston";'), folder).to.equal(folder !== "daemon");
    }
  });

  it("hold each folder to its list, under import() too", async () => {
    expect(await isRefused("scheduler", 'import "../cib/values.ts";')).to.equal(false);
    expect(await isRefused("scheduler", 'import "../cluster/ledger.ts";')).to.equal(true);
    expect(await isRefused("cli", 'await import("../daemon/main.ts");')).to.equal(false);
    expect(await isRefused("cli", 'await import("../store/keys.ts");')).to.equal(true);
    expect(await isRefused("local", 'import "../store/address.ts";')).to.equal(false);
    expect(await isRefused("local", 'import "../store/keys.ts";')).to.equal(true);
  });

  it("keep time, chance and I/O out of the folders that decide", async () => {
    const impure = ['import "node:fs";', 'import "fs";', "Date.now();", "new Date();", "Math.random();"];
    for (const code of [...impure, "setTimeout(f);", "process.exit();"]) {
      expect(await isRefused("controller", code), code).to.equal(true);
      expect(await isRefused("daemon", code), code).to.equal(false);
    }
    expect(await isRefused("controller", 'import "node:assert/strict"; new Date(0);')).to.equal(false);
  });
});
