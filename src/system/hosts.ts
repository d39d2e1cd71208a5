// The addresses and names of machines.
import { BlockList, isIP } from "node:net";

const HOST_NAME = /^(?=.{1,253}$)(?:[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?\.)*[a-z](?:[a-z\d-]{0,61}[a-z\d])?$/i;

/** An IP address without a zone, or a name. */
export function isHost(text: string): boolean {
  return isIP(text) ? !text.includes("%") : HOST_NAME.test(text);
}

export function isLoopback(host: string): boolean {
  if (!isIP(host)) return /(^|\.)localhost$/i.test(host);
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return loopback.check(host, isIP(host) === 6 ? "ipv6" : "ipv4");
}
