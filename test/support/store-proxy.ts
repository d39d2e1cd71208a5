// A loopback proxy between a client and its store, which can cut connections and swallow pushes.
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { readAddress, writeAddress } from "../../src/store/address.ts";
import { tempDir } from "./temp.ts";

/** A client reaches the cluster of `clusterDir` through the proxy by using the proxy's `dir`. */
export async function startStoreProxy(clusterDir: string) {
  const address = readAddress(clusterDir);
  const store = new URL(address.url);
  const sockets = new Set<Socket>();
  const proxy = {
    dir: tempDir(),
    refusing: false,
    droppingPushes: false,
    pushesDropped: 0,
    connections: 0,
    /** All that clients have sent. */
    sent: "",
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    close() {
      server.close();
      proxy.cut();
    },
  };
  const server = createServer((client) => {
    if (proxy.refusing) return void client.destroy();
    proxy.connections++;
    const upstream = connect(Number(store.port), store.hostname);
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on("error", () => undefined);
      socket.on("close", () => {
        sockets.delete(socket);
        client.destroy();
        upstream.destroy();
      });
    }
    client.on("data", (data) => (proxy.sent += data)).pipe(upstream);
    upstream.on("data", (data) => {
      if (proxy.droppingPushes && data.includes("\r\nmessage\r\n")) proxy.pushesDropped++;
      else client.write(data);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(store);
  url.port = String((server.address() as AddressInfo).port);
  writeAddress(proxy.dir, { ...address, url: url.href });
  return proxy;
}
