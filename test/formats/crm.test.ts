import { expect } from "chai";
import { readFileSync } from "node:fs";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { validate } from "../../src/cib/validate.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { readCrmArguments } from "../../src/formats/crm/read.ts";
import { readSource } from "../../src/formats/read.ts";
import { decode, MAX_SOURCE_BYTES } from "../../src/formats/source.ts";

const input = (name: string) => readFileSync(new URL(`../inputs/${name}`, import.meta.url), "utf8");

function read(text: string, existing = emptyConfiguration()) {
  const draft = readSource({ name: "f", text });
  const { configuration, problems } = draft.resolve(existing);
  const located = problems.map((problem) => ({ ...problem, at: problem.at ?? draft.locate(problem.subject) }));
  return { draft, configuration, messages: [...draft.problems, ...located].map(formatProblem) };
}

function clean(text: string, existing = emptyConfiguration()) {
  const { configuration, messages } = read(text, existing);
  expect(messages).to.deep.equal([]);
  return configuration;
}

const parametersIn = (words: string) => clean(`primitive a Dummy ${words}`).resources[0].parameters[0].values;

describe("crm text", () => {
  describe("statements", () => {
    it("reads a primitive with all its parts", () => {
      const text = `primitive db Dummy description="the one" fake=1 meta $id=m 5: priority=2 params 2: fake=2 \\
        operations $id=db-ops op monitor interval=10s OCF_CHECK_LEVEL=20 id=deep op start op_params a=b op_meta timeout=9`;
      expect(clean(text).resources).to.deep.equal([
        {
          kind: "primitive",
          id: "db",
          description: "the one",
          agent: { class: "ocf", provider: "heartbeat", type: "Dummy" },
          parameters: [{ values: { fake: "1" } }, { score: 2, values: { fake: "2" } }],
          meta: [{ id: "m", score: 5, values: { priority: "2" } }],
          utilization: [],
          operations: [
            {
              id: "deep",
              name: "monitor",
              options: { interval: "10s" },
              parameters: [{ values: { OCF_CHECK_LEVEL: "20" } }],
            },
            { name: "start", options: { timeout: "9" }, parameters: [{ values: { a: "b" } }] },
          ],
        },
      ]);
    });

    it("takes the first resource of a colocation for the follower, and that of an order for the first", () => {
      expect(clean("colocation c -inf: web db\norder o db:stop web symmetrical=no").constraints).to.deep.equal([
        { kind: "colocation", id: "c", score: -1_000_000, resource: "web", with: "db" },
        {
          kind: "order",
          id: "o",
          strength: "Mandatory",
          first: "db",
          firstAction: "stop",
          then: "web",
          symmetrical: false,
        },
      ]);
    });

    for (const [written, printed] of [
      ['node $id="1" node1:member attributes standby="on"', "node 1: node1 attributes standby=on"],
      ["node n attributes #health-disk=red", 'node n attributes "#health-disk"=red'],
      ["Collocation c Mandatory: a:Started b", "colocation c inf: a:Started b"],
      ["order o 0: a b", "order o Optional: a b"],
      ["order o +INFINITY: a:start b:start", "order o Mandatory: a:start b:start"],
      ["location l a 9999999: n role=Started", "location l a role=Started inf: n"],
      ["location l a rule #uname eq n", "location l a rule inf: #uname eq n"],
      [
        "location l a rule $id=r $role=Started 5: #uname eq n # why",
        "location l a rule $id=r $role=Started 5: #uname eq n",
      ],
      ["location l a rule x: defined x rule -5: not_defined x or x number:lte 0", undefined],
      ['location l a rule 1: date lt "2030-01-01 10:00:00Z" and date in start=2029-01-01 end=2031-01-01', undefined],
      ["property a=1 b=2\nproperty $id=cib-bootstrap-options a=3", "property cib-bootstrap-options: a=3 b=2"],
      ["rsc_defaults 5: a=1\nop_defaults mine: b=2", "rsc_defaults rsc-options: 5: a=1\nop_defaults mine: b=2"],
    ]) {
      it(`reads ${JSON.stringify(written)}`, () => {
        expect(printCrm(clean(written)).replaceAll(" \\\n\t", " ")).to.equal(`${printed ?? written}\n`);
      });
    }

    it("finds a group's members later in the file, or in the existing configuration", () => {
      const existing = clean("primitive old Dummy fake=kept");
      const [group, ...others] = clean("group g old new\nprimitive new Dummy", existing).resources;
      expect(others).to.deep.equal([]);
      expect(group.members.map(({ id }) => id)).to.deep.equal(["old", "new"]);
      expect(group.members[0]).to.deep.equal(existing.resources[0]);
    });

    it("moves a member between groups only if both are written", () => {
      const existing = clean("primitive a Dummy\nprimitive b Dummy\ngroup g a b");
      expect(read("group h b", existing).messages[0]).to.contain("a member of group g");
      expect(clean("group h b\ngroup g a", existing).resources).to.have.length(2);
    });

    it("takes each argument of a command line for one word, as it is", () => {
      const { statements } = readCrmArguments(["primitive", "a", "Dummy", 'command=sleep "100" # \\', "op", "start"]);
      expect(statements[0].parameters).to.deep.equal([{ values: { command: 'sleep "100" # \\' } }]);
    });
  });

  describe("quoting", () => {
    it("gives the values that crmsh gives", () => {
      const words = String.raw`a='s "q" \n \\ \' b="x\\y\nz\$ \"q\" it's" c=a\ b d=a"b c"d e= f="" h=a#b j=a=b l=a\\b`;
      expect(parametersIn(words)).to.deep.equal({
        a: 's "q" \\n \\\\ \\',
        b: `x\\y\\nz\\$ "q" it's`,
        ...{ c: "a b", d: "ab cd", e: "", f: "", h: "a#b", j: "a=b", l: "a\\b" },
      });
    });

    it("drops a continuation and its indentation from within a value", () => {
      const words = 'a=b\\\nc x="ab\\\n   cd" y="ab  \\ \n  # cd" z=rw,\\\n  sync';
      expect(parametersIn(words)).to.deep.equal({ a: "bc", x: "abcd", y: "ab  # cd", z: "rw,sync" });
    });

    it("reads control characters from $'...'", () => {
      expect(parametersIn(String.raw`a=$'x\n\'\u001b' b=x$'\n'`)).to.deep.equal({ a: "x\n'\x1b", b: "x$\\n" });
    });
  });

  describe("as people save it", () => {
    const tidy = 'primitive a Dummy \\\n  params fake="é x" \\\n  op monitor interval=1\nprimitive b Dummy\n';
    const utf16 = (text: string) => Buffer.from(text, "utf16le");
    const variants = {
      CRLF: tidy.replaceAll("\n", "\r\n"),
      "lone CR": tidy.replaceAll("\n", "\r"),
      "a byte order mark": `\ufeff${tidy}`,
      "two files joined, each with a mark": `\ufeff${tidy.replace("primitive b", "\ufeffprimitive b")}`,
      "UTF-16LE": decode(utf16(`\ufeff${tidy}`)),
      "UTF-16BE": decode(utf16(`\ufeff${tidy}`).swap16()),
      "UTF-16 without a mark": decode(utf16(tidy)),
      "a comment in Latin-1": decode(Buffer.concat([Buffer.from("# café\n", "latin1"), Buffer.from(tidy)])),
      tabs: tidy.replace(/ (?!x)/g, "\t"),
      "no-break spaces": tidy.replace(/ (?!x)/g, "\u00a0"),
      indentation: tidy.replace(/^/gm, "    "),
      "no final newline": tidy.trimEnd(),
      "a final backslash": `${tidy.trimEnd()} \\`,
      "blanks after backslashes": tidy.replaceAll("\\", "\\ \t"),
      "no blanks before backslashes": tidy.replaceAll(" \\", "\\"),
      "lines joined with their backslashes": tidy.replaceAll("\\\n", "\\"),
      "trailing comments": tidy.replaceAll("\n", " # it's so\n"),
      "a comment before the backslash": tidy.replace(" \\", " # why \\"),
      "comments between continuation lines": tidy.replaceAll("\\\n", "\\\n  # why\n#op stop \\\n"),
      "a last line commented out": tidy.replace("=1\n", "=1 \\\n#  op stop timeout=1\n"),
      "a comment that ends with a backslash": `# C:\\\n${tidy}`,
    };
    for (const [name, text] of Object.entries(variants)) {
      it(`reads the same with ${name}`, () => expect(clean(text)).to.deep.equal(clean(tidy)));
    }
  });

  describe("mistakes", () => {
    for (const [text, place, ...parts] of [
      ["primtive a Dummy", "1:1", 'Did you mean "primitive"?'],
      ["primitive a Dummy \\\n  parms fake=1", "2:3", 'Did you mean "params"?'],
      ["primitive a Dummy\n  op monitor", "2:3", "backslash"],
      ["primitive a Dummy \\\nprimitive b Dummy", "2:1", "remove the backslash"],
      ["primitive a", "1:11", "ends too early", "an agent"],
      ["primitive a Dummy fake = 1", "1:19", "without blanks"],
      ["primitive a Dummy fake=two words", "1:28", "needs quotes"],
      ["primitive a Dummy fake=1 fake=2", "1:26", "given twice"],
      ['primitive a Dummy fake="open\nprimitive b Dummy', "1:24", "never closed"],
      ["primitive a Dummy fake=“a b”", "1:19", "curly quote"],
      ["primitive a Dummy fake=caf\ufffd", "1:19", "Save the file as UTF-8"],
      ["primitive \x1b[1ma Dummy", "1:11", "control character"],
      ["primitive a Dummy\nlocation a a 1: n", "2:10", "already defined on line 1"],
      ["primitive web Dummy\ngroup g wbe", "2:9", 'Did you mean "web"?'],
      ["primitive a Dummy\ngroup g a a", "2:9", "twice"],
      ["group g a mtea priority=1", "1:11", 'Did you mean "meta"?'],
      ["location l a 100 n", "1:14", 'Did you mean "100: "?'],
      ["location l a inff: n", "1:14", 'Did you mean "inf"?'],
      ["location l a ruel 1: x eq y", "1:14", 'Did you mean "rule"?'],
      ["location l a rule 1: x == y", "1:24", 'Did you mean "eq"?'],
      ["location l a rule 1: x numbr:gt 1", "1:24", 'Did you mean "number:gt"?'],
      ["location l a rule 1: not_defind x", "1:22", 'Did you mean "not_defined"?'],
      ["location l a rule 1: a eq 1 and b eq 1 or c eq 1", "1:40", "cannot mix"],
      ["colocation c a b", "1:14", "a score"],
      ["order o Manditory: a b", "1:9", 'Did you mean "Mandatory"?'],
      ["order o Mandatory a b", "1:9", 'Did you mean "Mandatory:"?'],
      ["order o a:strat b", "1:9", 'Did you mean "start"?'],
      ["order o a b symetrical=false", "1:13", 'Did you mean "symmetrical="?'],
      ["bundle b", "1:1", 'Bundles ("bundle") are not supported'],
      ["clone c a", "1:9", 'Clone c names "a", which does not exist'],
      ["clone c a b", "1:11", "one primitive or group"],
      ["primitive a Dummy\ngroup g a\nclone c a", "3:9", "a member of group g"],
      ["rsc_template t @u", "1:16", "cannot use another"],
      ["primitive a Dummy params $id=one p=1\nprimitive b Dummy params $id-ref=onr", "2:26", 'Did you mean "one"?'],
      ["primitive a Dummy params $id-ref=a", "1:26", "There is no list of params"],
      ["location l /web.* 1: n", "1:12", "never closed"],
      ["location l { a b 1: n", "1:21", 'the closing "}"'],
      ["location l a resource-discovery=nevr 1: n", "1:14", 'Did you mean "never"?'],
      ["location l a rule 1: date spec hour=9-17", "1:32", 'Did you mean "hours="?'],
      ["colocation c inf: a b:Mastr", "1:21", 'Did you mean "Master"?'],
      ["order o ( a b c", "1:9", "never closed"],
      ["order o ( a b ] c", "1:15", "out of place"],
      ["order o ( ) c", "1:9", "empty"],
      ["rsc_ticket t site a", "1:14", "a ticket and a colon"],
      ['xml <rsc_order id="o" \\\n  first="a" then="b" symmetrical="perhaps"/>', "2:22", "symmetrical"],
      ['xml <bundle id="b"/>', "1:5", "Bundles"],
      ["node n:remote", "1:6", "Remote nodes"],
    ]) {
      it(`locates and explains ${JSON.stringify(text)}`, () => {
        const { messages } = read(text);
        expect(messages).to.have.length(1);
        for (const part of [`f:${place}: `, ...parts]) expect(messages[0]).to.contain(part);
      });
    }

    it("never repeats a secret", () => {
      for (const words of [
        "password=two hunter2",
        "password= hunter2",
        "password = hunter2",
        "password:hunter2",
        'password="hunter2',
        "password=hunter2 password=hunter22",
        "params\npassword=hunter2",
        "params @password=hunter2",
      ]) {
        const { messages } = read(`primitive a Dummy ${words}`);
        expect(messages, words).to.have.length(1);
        expect(messages[0]).not.to.contain("hunter2");
      }
    });

    it("gives up on a hopeless file, and refuses one past a limit", () => {
      expect(read(`group g ${"a ".repeat(600_000)}`).messages[0]).to.contain("f:1:1: This statement is longer");
      expect(read("property a=1\n".repeat(40_001)).messages[0]).to.contain("f:40001:1: There are more statements");
      expect(read("what\n".repeat(100_000)).messages.at(-1)).to.contain("f:51:1: Too many mistakes");
      expect(read("#".repeat(MAX_SOURCE_BYTES + 1)).messages[0]).to.contain("limit of 16 MiB");
    });
  });

  describe("operators' files", () => {
    it("reads one that was edited on Windows", () => {
      const configuration = clean(input("crlf-durations.crm"));
      expect(validate(configuration).filter(({ severity }) => severity === "error")).to.deep.equal([]);
      expect(configuration.resources[0].members.map(({ operations }) => operations.length)).to.deep.equal([3, 2]);
      expect(configuration.properties[0].values["cluster-recheck-interval"]).to.equal("5min");
    });

    it("keeps quotes, percent signs and hashes in values", () => {
      expect(read(input("pgsql-replication.crm")).configuration.resources[1].child.parameters[0].values).to.include({
        restore_command: 'test -f /srv/wal/%f && cp /srv/wal/%f "%p"',
        primary_conninfo_opt: "keepalives_idle=30 keepalives_interval=5 keepalives_count=4",
        monitor_sql: "select 'up #1';",
      });
    });
  });
});
