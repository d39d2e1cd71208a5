import { expect } from "chai";
import { readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { LogFile } from "../../src/daemon/log-file.ts";
import { tempDir } from "../support/temp.ts";

describe("the log file", () => {
  it("keeps five private files, the newest first", () => {
    const dir = tempDir();
    const file = new LogFile(dir, 4);
    for (let line = 1; line <= 13; line++) file.write(`${line % 10}\n`);
    const paths = readdirSync(dir)
      .sort()
      .map((name) => join(dir, name));
    expect(paths.map((path) => readFileSync(path, "utf8"))).to.eql(["3\n", "1\n2\n", "9\n0\n", "7\n8\n", "5\n6\n"]);
    for (const path of paths) expect(statSync(path).mode & 0o777).to.equal(0o600);
  });

  it("drops what a full disk refuses, and says so once there is room", () => {
    const path = join(tempDir(), "systole.log");
    symlinkSync("/dev/full", path);
    const file = new LogFile(join(path, ".."));
    for (let line = 0; line < 1000; line++) file.write("lost\n");
    expect(file.writableLength).to.equal(0);
    rmSync(path);
    file.write("kept\n");
    expect(readFileSync(path, "utf8")).to.match(/^\n.*1000 lines are missing here: ENOSPC.*\nkept\n$/);
  });
});
