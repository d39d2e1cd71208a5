// `npm run test:podman`: the pod agent on real podman, with an image that is built on the spot.
// In a guest without a network, nothing can be pulled, and the host's containers, cgroups and firewall play no part.
import { expect } from "chai";

import { needs } from "../support/needs.ts";
import { asParameters, DONE, Guest, prepareGuests } from "./guest.ts";

const IMAGE = "localhost/systole-test:1";
const AWKWARD = ["two  words", "", "a\nb\n", `"'\\n\\`, "$(false) *", "100%41", "é☃"];
const json = JSON.stringify;
const shell = (script: string) => json(["/busybox", "sh", "-c", script, "sh"]);

const SETUP = [
  "mkdir -p /etc/containers /var/tmp /root; cd /etc/containers",
  `echo '{"default": [{"type": "insecureAcceptAnything"}]}' >policy.json`,
  `printf '%s\\n' '[storage]' 'driver="vfs"' 'graphroot="/tmp/graph"' 'runroot="/tmp/run"' >storage.conf`,
  // A guest has no systemd, and its root is an initramfs.
  `printf '%s\\n' '[engine]' 'cgroup_manager="cgroupfs"' 'events_logger="none"' no_pivot_root=true >containers.conf`,
  `printf '%s\\n' '[containers]' 'log_driver="k8s-file"' >>containers.conf`,
  "touch /etc/hosts /etc/resolv.conf",
  // It has no /bin/true, which the stock agent would run to see whether the container lives.
  "tar -cf /tmp/image.tar -C /boot busybox",
  `podman import --quiet --change 'CMD ["/busybox", "sleep", "600"]' /tmp/image.tar ${IMAGE}`,
].join(" && ");

describe("the pod agent on podman", () => {
  let guest: Guest;
  let booted: Guest | undefined;
  let pod: Record<string, string> = {};

  function call(action: string, variables = {}) {
    const slow = { pod_readiness_timeout: "60", pod_liveness_timeout: "60", CRM_meta_timeout: "300000" };
    const parameters = asParameters({ image: IMAGE, network: "none", pod_grace: "0", ...slow, ...pod });
    return guest.call("pod", action, { OCF_ROOT: "/usr/lib/ocf", ...parameters, ...variables });
  }

  before(async function () {
    needs(this, "qemu", "podman", "resource-agents");
    booted = guest = new Guest("node1", await prepareGuests());
    await guest.answer();
    const { rc, output } = await guest.run(SETUP);
    expect(rc, output).to.equal(0);
  });

  afterEach(async () => {
    expect(await call("stop")).to.eql(DONE);
    expect(await guest.run("podman ps --all --quiet")).to.eql(DONE);
  });

  after(() => booted?.powerOff());

  it("runs the command with its arguments, environment, user and mounts", async () => {
    const volume = '/tmp/a "b", c:d';
    await guest.run(`mkdir -m 777 '${volume}'`);
    pod = {
      pod_command: shell(`printf '%s\\0' "$@" "$V" $(id -u) $(hostname) >/scratch/a; cp /scratch/a words; sleep 600`),
      pod_args: json(AWKWARD),
      pod_env: json([`V=${AWKWARD.join("")}`]),
      pod_user: "4321",
      pod_workdir: "/my data",
      hostname: "db-0",
      pod_mounts: json([
        ["path", volume, "", "/my data", "rw"],
        ["empty", "scratch", "", "/scratch", "rw"],
      ]),
      pod_readiness: json(["exec", "/busybox", "test", "-s", "/my data/words"]),
    };
    expect(await call("start")).to.eql(DONE);
    const words = Buffer.from((await guest.run(`base64 '${volume}/words'`)).output, "base64").toString();
    expect(words.split("\0")).to.eql([...AWKWARD, AWKWARD.join(""), "4321", "db-0", ""]);
    expect(await call("monitor")).to.eql(DONE);
  });

  it("probes a port inside the container's network", async () => {
    await guest.run("mkdir /tmp/www; touch /tmp/www/up");
    pod = {
      pod_args: json(["/busybox", "httpd", "-f", "-p", "8080", "-h", "/www"]),
      pod_mounts: json([["path", "/tmp/www", "", "/www", "ro"]]),
      pod_readiness: json(["tcp", "", "8080"]),
      pod_liveness: json(["http", "", "8080", "/up"]),
      pod_liveness_failures: "1",
    };
    expect(await call("start")).to.eql(DONE);
    expect(await call("monitor")).to.eql(DONE);
    await guest.run("rm /tmp/www/up");
    expect((await call("monitor")).output).to.include("liveness probe (http) has failed");
  });

  it("says why a container does not run", async () => {
    pod = { pod_command: shell("echo no licence; exit 3"), pod_readiness: json(["tcp", "", "1"]) };
    expect(await call("start")).to.eql({ rc: 1, output: "the container exited with status 3: no licence" });
    expect(await call("monitor")).to.include({ rc: 7 });
    await call("stop");
    pod = { pod_command: json(["/absent"]) };
    expect((await call("start")).output).to.include("/absent");
    await call("stop");
    pod = { image: "localhost/absent:1" };
    expect((await call("start")).output).to.include("podman pull localhost/absent:1");
  });

  it("does not take a broken podman for a stopped container", async () => {
    pod = {};
    expect(await call("start")).to.eql(DONE);
    await guest.run("mkdir /tmp/broken; echo 'exit 125' >/tmp/broken/podman; chmod +x /tmp/broken/podman");
    const PATH = "/tmp/broken:/usr/bin";
    expect((await call("monitor", { PATH })).output).to.include("podman has lost the container");
    expect((await call("stop", { PATH })).output).to.include("podman did not stop the container");
  });
});
