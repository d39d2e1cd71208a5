// Changing a file that belongs to the user, and that other commands may be changing too.
import { createHash } from "node:crypto";
import { accessSync, chmodSync, chownSync, constants, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { draftBeside, PRIVATE_FILE } from "./private-files.ts";

const LOCK_WAIT_MS = 30_000;
const LOCK_RETRY_MS = 10;

/** The lock is an abstract socket, so it leaves nothing beside the file and ends with its holder. */
export async function whileLocked<T>(realPath: string, work: () => Promise<T>): Promise<T> {
  const name = `\0systole-file-${createHash("sha256").update(realPath).digest("hex")}`;
  for (let waitedMs = 0; waitedMs < LOCK_WAIT_MS; waitedMs += LOCK_RETRY_MS) {
    const lock = await listenOn(name);
    if (lock) return work().finally(() => lock.close());
    await sleep(LOCK_RETRY_MS);
  }
  throw new Error("another command has been writing it for too long");
}

/** Undefined if the name is taken. */
function listenOn(name: string): Promise<Server | undefined> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.on("error", (error: NodeJS.ErrnoException) =>
      error.code === "EADDRINUSE" ? resolve(undefined) : reject(error),
    );
    server.listen(name, () => resolve(server));
  });
}

/** What keeps a new file from standing in: the directory is closed, the owner is another, or the file is a mount. */
const NO_STAND_IN = new Set(["EACCES", "EPERM", "EROFS", "EBUSY"]);

/** Keeps its mode, its owner and its hard links. It is one step wherever that can be had with these. */
export function overwrite(realPath: string, text: string): void {
  accessSync(realPath, constants.W_OK);
  const { mode, uid, gid, nlink } = statSync(realPath);
  if (nlink === 1) {
    const draft = draftBeside(realPath);
    try {
      writeFileSync(draft, text, { mode: PRIVATE_FILE, flag: "wx", flush: true });
      chownSync(draft, uid, gid);
      chmodSync(draft, mode);
      renameSync(draft, realPath);
      return;
    } catch (error) {
      rmSync(draft, { force: true });
      if (!NO_STAND_IN.has((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }
  writeFileSync(realPath, text, { flush: true });
}
