import { expect } from "chai";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AgentRunner } from "../../src/runtime/runner.ts";
import { agentNamed, callOf, createRig, type Rig } from "../support/agent-rig.ts";

const DEVICE = "stonith:fence_mock";

describe("fence agents", () => {
  let rig: Rig;
  beforeEach(() => {
    rig = createRig();
    rig.install("stonith/fence_mock", 'cat >> "$RIG/input"');
  });
  const input = () => rig.read("input").trim().split("\n");
  const fence = (parameters = {}, timeoutMs = 30_000, rest = {}) =>
    rig.runner.fence({
      device: { id: "pdu", agent: agentNamed(DEVICE), parameters },
      target: "node2",
      plug: "7",
      action: "reboot",
      timeoutMs,
      ...rest,
    });

  for (const [what, parameters, lines] of [
    ["the plug under both its names", { ip: "pdu", pcmk_host_map: "node2:7" }, "ip=pdu action=reboot port=7 plug=7"],
    ["the plug as pcmk_host_argument says", { pcmk_host_argument: "vm" }, "action=reboot vm=7"],
    ["no plug if told so", { pcmk_host_argument: "none" }, "action=reboot"],
    ["the device's own plug if it has one", { port: "3" }, "action=reboot port=3"],
    ["the action that pcmk_reboot_action names", { pcmk_reboot_action: "off" }, "action=off port=7 plug=7"],
  ] as const) {
    it(`get ${what}`, async () => {
      expect(await fence(parameters)).to.eql({ ending: "exited", rc: 0 });
      expect(input()).to.have.members([...lines.split(" "), "nodename=node2"]);
    });
  }

  it("are not run with a value that would be read as another argument", async () => {
    const result = await fence({ password: "x\nplug=1" });
    expect(result.rc).to.equal(6);
    expect(result.exitReason).to.include('"password"').and.not.include("plug=1");
    expect(existsSync(join(rig.dir, "input"))).to.equal(false);
  });

  it("fail with rc 1 and their last meaningful line, without secrets", async () => {
    const errors = `printf "connecting\\nFailed: hunter2 refused\\n\\nERROR: Please use '-h' for usage\\n\\n" >&2`;
    rig.install("stonith/fence_mock", `${errors}; exit 7`);
    const result = await fence({ passwd: "hunter2", unread: "x".repeat(1_000_000) });
    expect(result).to.eql({ ending: "exited", rc: 1, exitReason: "Failed: ****** refused" });
  });

  it("confirm nothing when they hang or are missing", async () => {
    rig.install("stonith/fence_mock", "trap 'exit 0' TERM; sleep 60");
    expect(await fence({}, 200)).to.include({ ending: "timeout", rc: 1 });
    rig = createRig();
    expect(await fence()).to.include({ ending: "missing", rc: 5 });
  });

  describe("without a list of nodes", () => {
    const offering = (...actions: string[]) => actions.map((name) => `<action name="${name}"/>`).join("");
    const cases = [
      ["list a plug by its number", "dynamic-list", { list: "echo 6,a; echo 7,b" }, "list reboot"],
      ["list a plug by its alias", "dynamic-list", { list: "echo 1,Node2", plug: "node2" }, "list reboot"],
      ["list all of a node's plugs", "dynamic-list", { list: "echo 3 4", plug: "3,4" }, "list reboot"],
      ["list some of them", "dynamic-list", { list: "echo 3 44", plug: "3,4" }, "list", 'lists no plug "3,4"'],
      ["fail to list", "dynamic-list", { list: "echo 7; exit 1" }, "list", "cannot list its plugs"],
      ["know the plug to be off", "status", { status: "exit 2" }, "status reboot"],
      ["do not know the plug", "status", { status: "exit 1" }, "status", "cannot tell the status of 7"],
      ["offer a list", "as-offered", { metadata: offering("status", "list") }, "metadata list", "lists no plug"],
      ["offer only a status", "as-offered", { metadata: offering("list-status", "status") }, "metadata status reboot"],
      ["offer neither", "as-offered", {}, "metadata reboot"],
    ] as const;
    for (const [what, method, { list = "", status = "", metadata = "", plug = "7" }, actions, refusal] of cases) {
      it(`are ${refusal ? "not " : ""}used if they ${what}`, async () => {
        const script = `action=$(sed -n s/^action=//p); echo "$action" >>"$RIG/input"
          case $action in list) ${list} ;; status) ${status} ;; metadata) echo '${metadata}' ;; esac`;
        rig.install("stonith/fence_mock", script);
        const hostCheck = { method, listTimeoutMs: 30_000, statusTimeoutMs: 30_000 };
        const { rc, exitReason = "" } = await fence({}, 30_000, { plug, hostCheck });
        expect([input().join(" "), rc === 0]).to.eql([actions, refusal === undefined]);
        expect(exitReason).to.include(refusal ?? "");
      });
    }
  });

  it("as a resource, are asked to monitor on start and on recurring monitors only", async () => {
    const rc = async (action: string, intervalMs = 0, runner = rig.runner) =>
      (await runner.run(callOf(DEVICE, action, { intervalMs, parameters: { action: "off" } }))).rc;
    expect([await rc("monitor"), await rc("start"), await rc("monitor", 1000)]).to.eql([7, 0, 0]);
    expect(await rc("monitor", 0, new AgentRunner(rig.options)), "a probe by the next daemon").to.equal(0);
    expect([await rc("stop"), await rc("monitor"), await rc("monitor", 1000)]).to.eql([0, 7, 7]);
    expect(input()).to.eql(["action=monitor", "action=monitor"]);

    rig.install("stonith/fence_mock", "exit 2");
    expect([await rc("start"), await rc("monitor")]).to.eql([1, 7]);
  });
});
