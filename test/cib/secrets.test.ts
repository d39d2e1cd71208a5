import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { conceal, isSecretName, redact, shownValue } from "../../src/cib/secrets.ts";

describe("secrets", () => {
  it("are told by name", () => {
    const names = ["passwd", "password", "db_pass", "snmp_priv_passwd", "secret_key", "apiKey", "token", "pool", "ip"];
    expect(names.filter((name) => !isSecretName(name))).to.deep.equal(["pool", "ip"]);
  });

  it("are blanked out whole, even where one contains another or spans lines", () => {
    const parameters = { password: "a.c", token: "a.c$&d", key: "one\ntwo", passwd: "", pool: "rbd" };
    expect(redact("a.c$&d a.c abc two rbd", parameters)).to.equal("****** ****** abc ****** rbd");
  });

  it("are found within the value of any parameter", () => {
    const parameters = {
      url: "postgres://app:p%40ss/word@db:5432/shop",
      options: "user=app,password=second,bypass=1",
      command: "serve --api-token 'the third' --port 1",
    };
    expect(redact("p@ss/word, second, the third, app on port 1", parameters)).to.equal(
      "******, ******, ******, app on port 1",
    );
    expect(Object.entries(parameters).map(([name, value]) => shownValue(name, value))).to.eql([
      "postgres://app:******@db:5432/shop",
      "user=app,password=******,bypass=******",
      "serve --api-token ****** --port 1",
    ]);
  });

  it("are found in settings, headers and keys of any notation", () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${"hush".repeat(16)}\n-----END PRIVATE KEY-----`;
    const values = [
      ['{"user":"app","password":"hush"}', '{"user":"app","password":******}'],
      ["X-Api-Key: hush", "X-Api-Key: ******"],
      ["user: app\npassword: hush", "user: app\npassword: ******"],
      ["password = hush", "password = ******"],
      ["Bearer hushhush", "Bearer ******"],
      ["Authorization: Basic hushhush=", "Authorization: Basic ******"],
      [key, "******"],
    ];
    for (const [value, shown] of values) {
      expect(shownValue("innocent", value)).to.equal(shown);
      expect(redact(`saw ${/(hush)+=?/.exec(value)[0]}`, { innocent: value })).to.equal("saw ******");
    }
    for (const plain of ["secrets.example:8200", "token-service:1.2"]) expect(shownValue("x", plain)).to.equal(plain);
  });

  it("are known as a shell traces them, and as other programs quote them", () => {
    for (const password of [`zq1'zq2 zq3`, `zq1"zq2\\zq3$`, "zq1ü\tzq2"]) {
      const script = 'set -x; : "$1"; printf "%q\\n" "$1" >&2';
      const { stderr } = spawnSync("bash", ["-c", script, "bash", password], { encoding: "utf8", env: { LANG: "C" } });
      const text = [stderr, JSON.stringify(password), encodeURIComponent(password)].join("\n");
      expect(stderr).to.include("zq2");
      expect(redact(text, { password })).not.to.include("zq");
    }
  });

  it("are hidden in pieces if they are long enough to be cut", () => {
    const token = Array.from({ length: 2000 }, (_, index) => index).join("-");
    expect(redact(`bad: ${token.slice(0, 4096)}`, { token })).to.match(/^bad: \*+$/);
  });

  it("leave other text alone, and take no time over a long one", () => {
    const plain = "GET http://host:8080/users/a@b failed: the token has expired, rc=1";
    expect(conceal(plain)).to.equal(plain);
    for (const unit of ["://:", "token", "--", "key='", "key: ", "Bearer ", "-----BEGIN PRIVATE KEY-----"])
      redact("", { value: unit.repeat(30_000) });
  });
});
