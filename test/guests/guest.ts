// A QEMU guest on Debian's kernel, which reaches nothing, or only a Ceph lab on the host's loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

import type { CephLab } from "../support/ceph.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const CACHE = join(ROOT, ".cache/guests");
const DRIVERS = ["virtio_pci", "virtio_net", "9pnet_virtio", "9p", "ext4", "rbd"];
/** The kernel would load these on demand, but a guest has no modprobe that finds them. */
const ALGORITHMS = ["crc32c_generic", "cbc", "ctr", "gcm", "aes_generic", "ghash-generic", "sha256_generic"];
const COMMAND_TIMEOUT_MS = 400_000;

const run = (cwd: string, file: string, ...args: string[]) => execFileSync(file, args, { cwd, encoding: "utf8" });
const locate = (program: string) => run("/", "which", program).trim();

/** Debian's kernel and udev, downloaded once and not installed. */
function unpackPackages(): string {
  const unpacked = join(CACHE, "root");
  if (fs.existsSync(unpacked)) return unpacked;
  const [downloads, draft] = [tempDir(), join(CACHE, "draft")];
  const kernel = /linux-image-\d\S+/.exec(run("/", "apt-cache", "depends", "linux-image-amd64"))?.[0];
  if (!kernel) throw new Error('apt knows no kernel. Run "apt-get update".');
  run(downloads, "apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", kernel, "udev");
  fs.mkdirSync(draft, { recursive: true });
  for (const file of fs.readdirSync(downloads)) run(downloads, "dpkg", "--extract", file, draft);
  fs.renameSync(draft, unpacked);
  return unpacked;
}

/** Their files, each after those that it depends on. One that has no file is built in. */
function modulesIn(dir: string): string[] {
  const nameOf = (file: string) => basename(file, ".ko").replaceAll("-", "_");
  const paths = fs.readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".ko"));
  const files = new Map(paths.map((path) => [nameOf(path), join(dir, path)]));
  const withDependencies = (name: string): string[] => {
    const file = files.get(nameOf(name));
    if (!file) return [];
    const dependencies = /\0depends=([^\0]*)/.exec(fs.readFileSync(file, "latin1"))?.[1] ?? "";
    return [...dependencies.split(",").flatMap(withDependencies), file];
  };
  return [...new Set([...ALGORITHMS, ...DRIVERS].flatMap(withDependencies))];
}

async function portsOf(lab: CephLab): Promise<string[]> {
  const addresses = fs.readFileSync(lab.conf, "utf8") + (await lab.run("ceph", "osd", "dump"));
  return [...new Set(addresses.match(/(?<=127\.0\.0\.1:)[1-9]\d*/g))];
}

/** QEMU's arguments for guests. */
export async function prepareGuests(lab?: CephLab): Promise<string[]> {
  const [packages, tree, ports] = [unpackPackages(), tempDir(), lab ? await portsOf(lab) : []];
  const [version = ""] = fs.readdirSync(join(packages, "lib/modules"));
  const put = (path: string, content: string | Buffer) => {
    fs.mkdirSync(join(tree, path, ".."), { recursive: true });
    fs.writeFileSync(join(tree, path), content, { mode: 0o755 });
  };
  put("init", fs.readFileSync(join(ROOT, "test/guests/init")));
  put("boot/busybox", fs.readFileSync(locate("busybox")));
  put("boot/systemd-udevd", fs.readFileSync(join(packages, "bin/udevadm")));
  put("boot/ports", ports.map((port) => `${port}\n`).join(""));
  modulesIn(join(packages, "lib/modules", version)).forEach((file, index) => {
    put(`boot/modules/${100 + index}-${basename(file)}`, fs.readFileSync(file));
  });
  if (lab) {
    const monitor = /^mon host.*$/m.exec(fs.readFileSync(lab.conf, "utf8"))?.[0] ?? "";
    // The lab speaks only the second version of Ceph's protocol, which the kernel does not try by itself.
    put("etc/ceph/ceph.conf", `[global]\n${monitor}\nrbd default map options = ms_mode=prefer-crc\n`);
    put("etc/ceph/keyring", fs.readFileSync(join(lab.dir, "keyring")));
  }
  fs.cpSync("/etc/alternatives", join(tree, "etc/alternatives"), { recursive: true, verbatimSymlinks: true });
  put("etc/passwd", "root:x:0:0::/:/bin/sh\n");
  const initrd = join(tempDir(), "initrd");
  run(tree, "sh", "-c", 'find . | cpio --quiet --create --format=newc >"$0"', initrd);

  const forwards = ports.map((port) => `guestfwd=tcp:10.0.2.100:${port}-cmd:busybox nc 127.0.0.1 ${port}`);
  const share = (tag: string, path: string) =>
    `local,mount_tag=${tag},path=${path},security_model=none,readonly=on,multidevs=remap`;
  return [
    ...["-nodefaults", "-no-reboot", "-display", "none", "-serial", "stdio", "-accel", "tcg", "-m", "768"],
    ...["-kernel", join(packages, `boot/vmlinuz-${version}`), "-initrd", initrd],
    ...["-append", "console=ttyS0 loglevel=1 panic=-1 mitigations=off"],
    ...["-virtfs", share("usr", "/usr"), "-virtfs", share("agents", join(ROOT, "agents"))],
    ...["-nic", ["user,model=virtio-net-pci,restrict=on", ...forwards].join(",")],
  ];
}

export const DONE = { rc: 0, output: "" };

export const asParameters = (parameters: Record<string, string>) =>
  Object.fromEntries(Object.entries(parameters).map(([name, value]) => [`OCF_RESKEY_${name}`, value]));

export class Guest {
  private readonly child;
  private readonly closed;
  private console = "";

  constructor(
    readonly name: string,
    qemuArguments: string[],
  ) {
    this.child = spawn("qemu-system-x86_64", qemuArguments);
    for (const pipe of [this.child.stdout, this.child.stderr]) {
      pipe.on("data", (chunk: Buffer) => (this.console += chunk.toString().replaceAll("\r", "")));
    }
    this.closed = once(this.child, "close");
  }

  /** The outcome of the last command, or of the boot. */
  async answer(): Promise<{ rc: number; output: string }> {
    const end = () => /^@@ (\d+)\n/m.exec(this.console);
    await until(`${this.name} to answer`, () => end() ?? this.child.exitCode !== null, COMMAND_TIMEOUT_MS);
    const found = end();
    if (!found) throw new Error(`${this.name} has ended: ${this.console}`);
    const output = this.console.slice(0, found.index).trim();
    this.console = "";
    return { rc: Number(found[1]), output };
  }

  run(line: string) {
    this.child.stdin.write(`${line}\n`);
    return this.answer();
  }

  /** Runs one of the package's agents. The variables travel encoded, as a console takes only plain lines. */
  async call(agent: string, action: string, variables: Record<string, string>) {
    const words = Object.entries(variables).map(([name, value]) => `${name}=${value}\0`);
    const encoded = Buffer.from(words.join("")).toString("base64");
    const list = `mapfile -d '' words < <(base64 -d <<<${encoded})`;
    const { rc, output } = await this.run(`${list}; env "\${words[@]}" /agents/${agent} ${action}`);
    return { rc, output: output.replace(/^ocf-exit-reason:/m, "") };
  }

  async powerOff() {
    this.child.kill("SIGKILL");
    await this.closed;
  }
}
