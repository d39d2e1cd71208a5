import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

import { expect } from "chai";

import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { OK, VolumeNode } from "../support/volume-node.ts";

const AWKWARD = ["two  words", "", "a\nb\n", `"'\\n\\`, "$(false) `false` *", "100%41", "é☃😀\t\u0001", "-x"];
const json = JSON.stringify;

function install(file: string, script: string) {
  fs.mkdirSync(join(file, ".."), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

const wordsIn = (file: string) => fs.readFileSync(file, "utf8").split("\0").slice(0, -1);

describe("the pod agent", () => {
  let dir: string;

  const podWith = (parameters = {}) => new VolumeNode("pod", "node1", { image: "localhost/app:1", ...parameters });

  /** The real stock agent, over a podman that only takes notes. */
  function overMockPodman(parameters = {}) {
    const node = podWith(parameters);
    install(
      join(dir, "bin/podman"),
      `cd ${dir}; printf '%s\\0' "$@" >"$1.call"
       case $1 in
         image) test -e image ;;
         container) test -e running && echo running ;;
         run) touch running ;;
         stop) rm running ;;
       esac`,
    );
    Object.assign(node.env, { PATH: `${dir}/bin:${process.env.PATH}`, OCF_ROOT: "/usr/lib/ocf" });
    return node;
  }

  beforeEach(() => (dir = tempDir()));

  it("hands every word to podman as it is", async function () {
    needs(this, "resource-agents");
    fs.writeFileSync(join(dir, "image"), "");
    const node = overMockPodman({
      pod_command: json(["my program", "first"]),
      pod_args: json(AWKWARD),
      pod_env: json(AWKWARD.map((value, index) => `V${index}=${value}`)),
      pod_mounts: json([["path", dir, "sub dir", "/my data", "ro"]]),
      pod_grace: "3",
    });
    expect(await node.start()).to.include(OK);
    expect(wordsIn(join(dir, "run.call"))).to.eql([
      ...["run", "-d", "--name=systole-ours-node1-vol", "--pull=never"],
      ...AWKWARD.map((value, index) => `--env=V${index}=${value}`),
      ...["--entrypoint=my program", `--volume=${dir}/sub dir:/my data:ro`, "localhost/app:1", "first", ...AWKWARD],
    ]);
    expect(await node.stop()).to.include(OK);
    expect(wordsIn(join(dir, "stop.call"))).to.eql(["stop", "--time", "3", "systole-ours-node1-vol"]);
  });

  it("pulls a missing image only if it is told to", async function () {
    needs(this, "resource-agents");
    const node = overMockPodman({ allow_pull: "true" });
    const { rc, reason } = await node.start();
    expect(reason).to.include('run "podman pull localhost/app:1"');
    expect(rc).to.equal(5);
    expect(await node.probe()).to.include({ rc: 7 });
    expect(await node.stop()).to.include(OK);
    expect(fs.readdirSync(dir)).to.have.members(["bin", "image.call"]);

    node.parameters.pull = "true";
    expect(await node.start()).to.include(OK);
    expect(wordsIn(join(dir, "pull.call"))).to.eql(["pull", "localhost/app:1"]);
  });

  it("says what is not installed, and fails neither probe nor stop", async () => {
    const node = podWith();
    node.env.OCF_ROOT = dir;
    expect(await node.start()).to.include({
      rc: 5,
      reason: "ocf:heartbeat:podman is missing on node1; install resource-agents",
    });

    install(join(dir, "resource.d/heartbeat/podman"), "exit 1");
    fs.symlinkSync("/bin/readlink", join(dir, "readlink"));
    node.env.PATH = dir;
    expect(await node.start()).to.include({ rc: 5, reason: "the podman command is missing on node1; install podman" });
    expect(await node.probe()).to.include({ rc: 7 });
    expect(await node.stop()).to.include(OK);
  });

  it("prefers a podman agent on SYSTOLE_AGENT_PATH", async () => {
    install(join(dir, "heartbeat/podman"), `echo "$1 $OCF_RESKEY_image" >>${dir}/calls`);
    const node = podWith();
    node.env.SYSTOLE_AGENT_PATH = `${tempDir()}:${dir}`;
    for (const action of ["start", "monitor", "stop"]) expect(await node.run(action)).to.include(OK);
    expect(fs.readFileSync(join(dir, "calls"), "utf8")).to.match(/^start localhost\/app:1\nmonitor .*\nstop .*\n$/);
  });

  it("refuses wrong parameters", async () => {
    const mistakes = [
      { image: "--privileged" },
      { pod_args: "a b" },
      { pod_args: '["a", 1]' },
      { pod_args: '["a]' },
      { pod_env: '["A"]' },
      { pod_mounts: json([["empty", "..", "", "/a", "rw"]]) },
      { pod_readiness: '["tcp", "", "http"]' },
      { pod_grace: "1s" },
    ];
    for (const wrong of mistakes) expect(await podWith(wrong).run("validate-all"), json(wrong)).to.include({ rc: 6 });
  });
});

describe("the process agent, with a pod", () => {
  let dir: string, node: VolumeNode;

  const podWith = (parameters = {}) =>
    (node = new VolumeNode("process", "node1", { pod_command: json(["sleep", "600"]), ...parameters }));
  const shell = (script: string) => json(["sh", "-c", `${script}; exec sleep 600`, "sh"]);

  beforeEach(() => (dir = tempDir()));
  afterEach(() => node.kill());

  it("passes arguments and environment as they are, and waits for readiness", async () => {
    podWith({
      pod_command: shell(`printf '%s\\0' "$@" "$V" >draft; mv draft words`),
      pod_args: json(AWKWARD),
      pod_env: json([`V=${AWKWARD.join("")}`, "a.b=c"]),
      pod_workdir: dir,
      pod_readiness: json(["exec", "test", "-e", "words"]),
      pod_liveness: json(["exec", "printenv", "a.b"]),
      pod_liveness_failures: "1",
    });
    expect(await node.start()).to.include({ ...OK, output: "" });
    expect(wordsIn(join(dir, "words"))).to.eql([...AWKWARD, AWKWARD.join("")]);
    fs.rmSync(join(dir, "words"));
    expect(await node.monitor()).to.include(OK);
    expect(await node.stop()).to.include(OK);
    expect(node.processes()).to.eql([]);
    expect(fs.readdirSync(node.runDir)).to.eql([]);
  });

  it("fails a monitor only after enough liveness probes in a row have failed", async () => {
    let status = 200;
    const server = createServer(({ url }, response) => response.writeHead(url === "/up" ? status : 404).end());
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const port = String((server.address() as AddressInfo).port);
    podWith({
      pod_readiness: json(["tcp", "", port]),
      pod_liveness: json(["http", "", port, "/up"]),
      pod_liveness_timeout: "20",
      pod_liveness_failures: "2",
    });
    expect(await node.start()).to.include(OK);
    const codes = [];
    for (status of [500, 302, 500, 500]) codes.push((await node.monitor()).rc);
    server.close();
    expect(codes).to.eql([0, 0, 0, 1]);
  });

  it("does not count as started while it has never been ready", async () => {
    podWith({ pod_readiness: json(["exec", "false"]) });
    expect((await node.run("start", { OCF_RESKEY_CRM_meta_timeout: "300" })).reason).to.include("did not pass in time");
    expect((await node.probe()).reason).to.include("readiness probe has not passed");
  });

  it("mounts volumes for the pod alone", async function () {
    needs(this, "root", "mounts");
    const [volume, data] = [tempDir(), join(dir, "my data")];
    fs.chmodSync(dir, 0o755);
    fs.chmodSync(volume, 0o777);
    podWith({
      pod_command: shell("touch scratch/a && ! touch ../frozen/b && id -u >user"),
      pod_workdir: data,
      pod_user: "4321:4321",
      pod_mounts: json([
        ["empty", "scratch", "", `${data}/scratch`, "rw"],
        ["path", volume, "sub", data, "rw"],
        ["path", volume, "", join(dir, "frozen"), "ro"],
      ]),
      pod_readiness: json(["exec", "test", "-s", "user"]),
    });
    expect(await node.start()).to.include(OK);
    expect(fs.readFileSync(join(volume, "sub/user"), "utf8")).to.equal("4321\n");
    expect(fs.readdirSync(data)).to.eql([]);
    expect(await node.stop()).to.include(OK);
    expect(fs.readdirSync(node.stateDir)).to.eql([]);
  });

  it("does not run without its mounts, nor with a subPath that leads out", async () => {
    const volume = tempDir();
    fs.symlinkSync(dir, join(volume, "link"));
    podWith({ pod_mounts: json([["path", volume, "link", join(dir, "data"), "rw"]]) });
    expect((await node.start()).reason).to.include("leads out of");

    install(join(dir, "unshare"), "echo denied >&2; exit 1");
    podWith({ pod_mounts: json([["path", volume, "", join(dir, "data"), "rw"]]) }).env.PATH =
      `${dir}:${process.env.PATH}`;
    expect((await node.start()).reason).to.include("need a mount namespace");
    expect(await node.probe()).to.include({ rc: 7 });
    expect(await node.stop()).to.include(OK);
  });
});
