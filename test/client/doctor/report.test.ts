import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { writeArchive } from "../../../src/client/report/archive.ts";
import { Censor } from "../../../src/client/report/censor.ts";
import { packLogs, readLogTails, unpackLogs } from "../../../src/system/log-tails.ts";
import { configurationOf } from "../../scheduler/world.ts";
import { tempDir } from "../../support/temp.ts";

function censorOf(text: string) {
  const [censor, configuration] = [new Censor(), configurationOf(text)];
  censor.learnFrom(configuration);
  return { censor, configuration };
}

describe("a report's censor", () => {
  it("keeps a line of JSON whole, and sees through its escapes", () => {
    const { censor } = censorOf(String.raw`primitive db ocf:x:db params password='a"b\c d'`);
    const line = JSON.stringify({
      message: String.raw`said a"b\c d, and token="two words"`,
      apiToken: "x",
      key: "pod",
    });
    expect(JSON.parse(censor.log(line))).to.eql({
      message: "said ******, and token=******",
      apiToken: "******",
      key: "pod",
    });
  });

  it("hides a private key that it has never seen, whole or cut short", () => {
    const key = `-----BEGIN EC PRIVATE KEY-----\n${"A".repeat(64)}\nQUJD==\n-----END EC PRIVATE KEY-----`;
    expect(new Censor().log(`before\n${key}\nafter`)).to.equal("before\n******\nafter");
    expect(new Censor().log(JSON.stringify({ message: key }))).to.equal('{"message":"******"}');
    expect(new Censor().log(key.slice(0, 70))).to.equal("******");
  });

  it("leaves ids, agents and switches as a replay needs them", () => {
    const text = "primitive postgres ocf:x:postgres params password=postgres ssl_key=true meta is-managed=true";
    const { censor, configuration } = censorOf(text);
    expect(censor.model(configuration)).to.eql(configurationOf(text.replace(/(password|ssl_key)=\w+/g, "$1=******")));
  });

  it("keeps each text in its place, whatever it holds", () => {
    const texts = ["a\n\0\nb", "password=", "x", "", "redis://:", "y@host", "--token", "z"];
    expect(new Censor().data(texts.map((text) => ({ text }))).map(({ text }) => text)).to.eql([
      "a\n\ufffd\nb",
      ...texts.slice(1),
    ]);
  });
});

describe("the tails of a node's logs", () => {
  it("share one limit across rotated files, and begin with a whole line", async () => {
    const dir = tempDir();
    const tenMiB = `${"x".repeat(999)}\n`.repeat(10_486);
    for (const file of ["systole.log", "systole1.log", "systole2.log"]) writeFileSync(join(dir, file), tenMiB);
    const tails = await readLogTails(dir, 0);
    expect(tails.map(({ text, gap }) => [text.length, gap !== undefined])).to.eql([
      [10_486_000, false],
      [6_291_000, true],
      [0, true],
    ]);
  });

  it("leave out old files, and name one that cannot be read", async () => {
    const dir = tempDir();
    writeFileSync(join(dir, "systole1.log"), "old\n");
    utimesSync(join(dir, "systole1.log"), 1, 1);
    writeFileSync(join(dir, "redis"), "");
    expect((await readLogTails(dir, 5000)).map(({ file, gap }) => [file, gap.split(":")[0]])).to.eql([
      ["redis/redis.log", "ENOTDIR"],
    ]);
  });

  it("come from another node under the names of logs alone", async () => {
    const tails = [
      { file: "../../x", text: "a" },
      { file: "systole.log", text: "b" },
    ];
    expect(await unpackLogs(await packLogs(tails))).to.eql(tails.slice(1));
  });
});

describe("a report's archive", () => {
  const files = new Map([["logs/a", "text"]]);
  const failureOf = (work: Promise<unknown>) =>
    work.then(
      () => expect.fail("It succeeded."),
      (error) => error,
    );

  it("is private, and replaces a file only when told to", async () => {
    const dir = tempDir();
    const path = join(dir, "a:b.tar.gz");
    writeFileSync(path, "mine", { mode: 0o644 });
    expect(await failureOf(writeArchive({ path, overwrites: false }, "r", files))).to.include({ kind: "exists" });
    expect(readFileSync(path, "utf8")).to.equal("mine");
    await writeArchive({ path, overwrites: true }, "r", files);
    expect(statSync(path).mode & 0o777).to.equal(0o600);
    expect(String(execFileSync("tar", ["-xzOf", path, "r/logs/a"]))).to.equal("text");
    expect(readdirSync(dir)).to.eql(["a:b.tar.gz"]);
  });

  it("leaves nothing behind if tar fails half-way, or is missing", async () => {
    const [dir, bin, saved] = [tempDir(), join(tempDir(), "bin"), process.env.PATH];
    const write = () => failureOf(writeArchive({ path: join(dir, "r.tar.gz"), overwrites: false }, "r", files));
    mkdirSync(bin);
    process.env.PATH = bin;
    try {
      expect((await write()).message).to.include("tar is not installed");
      writeFileSync(join(bin, "tar"), '#!/bin/sh\necho half >"$2"; echo "disk full" >&2; exit 2\n', { mode: 0o755 });
      expect((await write()).message).to.include("disk full");
    } finally {
      process.env.PATH = saved;
    }
    expect(readdirSync(dir)).to.eql([]);
  });
});
