import { expect } from "chai";
import { describeStore, faultInStoreUrl } from "../../src/store/address.ts";
import { parseSentinelUrl } from "../../src/store/sentinel-set.ts";

describe("the URL of a Sentinel set", () => {
  const FULL = "rediss+sentinel://me:p@ss:%2F@a.example:1,[::1]:2/main/3?sentinel-user=you&sentinel-password=a+b%26";

  it("is read with all its parts", () => {
    expect(faultInStoreUrl(FULL)).to.equal(undefined);
    expect(parseSentinelUrl(FULL)).to.eql({
      name: "main",
      sentinels: [
        { host: "a.example", port: 1 },
        { host: "::1", port: 2 },
      ],
      primaryAccess: { username: "me", password: "p@ss:/", db: 3, tls: {} },
      sentinelAccess: { username: "you", password: "a+b&", tls: {} },
    });
  });

  it("is described without its passwords", () => {
    expect(describeStore({ url: FULL })).to.equal("rediss+sentinel://a.example:1,[::1]:2/main");
    expect(describeStore({ url: "redis+sentinel://a:1/main" })).to.equal("redis+sentinel://a:1/main");
  });

  for (const [url, complaint] of [
    ["redis+sentinel://:sesame@a:1,b/main", "Sentinel 2 is not given as HOST:PORT"],
    ["redis+sentinel://:sesame@a:65536/main", "Sentinel 1 is not"],
    ["redis+sentinel://:sesame@/main", "Sentinel 1 is not"],
    ["redis+sentinel://:sesame/x@a:1/main", "percent-encode"],
    ["redis+sentinel://me:1/sesame@a:1/main", "percent-encode"],
    ["redis+sentinel://:sesame@a:1,a:1/main", "twice"],
    ["redis+sentinel://:sesame@a:1, b:1/main", "blank"],
    ["redis+sentinel://:sesame@a:1", "followed by /NAME"],
    ["redis+sentinel://:sesame@a:1/main/x", "DB is a number"],
    ["redis+sentinel://sesame@a:1/main", "before the password"],
    ["redis+sentinel://:sesame%@a:1/main", "no valid escape"],
    ["redis+sentinel://a:1/main?password=sesame", "can only be"],
    ["redis+sentinel://a:1/main?sentinel-password=x&sesame", "can only be"],
    ["redis+sentinel://a:1/main?sentinel-user=sesame", "needs a sentinel-password"],
    ["redis://:sesame@a:1,b:2/main", "for a Sentinel set as redis+sentinel://"],
  ]) {
    it(`is refused as ${url}, and not quoted`, () => {
      expect(faultInStoreUrl(url)).to.include(complaint).and.not.include("sesame");
    });
  }
});
