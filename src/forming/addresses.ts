// Which of this machine's addresses the other members should use.
import { isIP } from "node:net";
import type { NetworkInterfaceInfo } from "node:os";
import { SystoleError } from "../client/errors.ts";
import { isHost } from "../system/hosts.ts";

/** Bridges for containers and virtual machines have the same address on every host, and lead to none of them. */
const INWARD_INTERFACE = /^(docker\d|br-[\da-f]{12}$|virbr\d|lx[cd]br\d|podman\d|cni|flannel|veth)/;
const LINK_LOCAL = /^(169\.254\.|fe[89ab])/i;

type Interfaces = Readonly<Record<string, readonly Pick<NetworkInterfaceInfo, "address" | "internal">[] | undefined>>;

/** The only plausible address. IPv6 counts only where there is no IPv4, as most interfaces have both. */
export function chooseAddress(interfaces: Interfaces): string {
  const plausible = Object.entries(interfaces)
    .filter(([device]) => !INWARD_INTERFACE.test(device))
    .flatMap(([device, addresses = []]) => addresses.map((found) => ({ ...found, device })))
    .filter(({ address, internal }) => !internal && !LINK_LOCAL.test(address));
  const ipv4 = plausible.filter(({ address }) => isIP(address) === 4);
  const [only, ...others] = ipv4.length > 0 ? ipv4 : plausible;
  if (only !== undefined && others.length === 0) return only.address;
  const choices = plausible.map(({ address, device }) => `${address} (${device})`).join(", ");
  const found = only === undefined ? "no address that another could reach" : `several addresses: ${choices}`;
  throw new SystoleError("usage", `This machine has ${found}. Name the one for the cluster with --address.`);
}

export function checkAddress(host: string): void {
  if (isHost(host) && !/^[0.:]+$/.test(host)) return;
  const expected = "one IP address or name of this machine, without a port";
  throw new SystoleError("usage", `--address takes ${expected}, not ${JSON.stringify(host)}.`);
}
