// What the demo keeps running: an HTTP service that stores one note on a locked volume.
import { mkdirSync, readdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { claimPort, LOOPBACK } from "../servers/ports.ts";
import { readIfPresent } from "./process-record.ts";
import { quote } from "../system/quote.ts";

const REQUEST_TIMEOUT_MS = 2000;

const PROGRAM = `const fs = require("node:fs");
const http = require("node:http");
const { text } = require("node:stream/consumers");

const [mode, port] = process.argv.slice(2);
const address = { host: "${LOOPBACK}", port: Number(port) };
const file = "volume/note";

async function serve(request, response) {
  if (request.method === "PUT") fs.writeFileSync(file, await text(request), { flush: true });
  const note = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
  response.setHeader("connection", "close").end(JSON.stringify({ pid: process.pid, note }));
}

if (mode === "serve") http.createServer(serve).listen(address);
else http.get(address, ({ statusCode }) => process.exit(statusCode === 200 ? 0 : 1)).on("error", () => process.exit(1));
`;

export interface Answer {
  /** The process that answered. */
  readonly pid: number;
  readonly note: string;
}

export class NoteService {
  readonly url: string;
  /** In crm text, a line each. */
  readonly configuration: readonly string[];
  readonly #volume: string;

  private constructor(dir: string, port: number) {
    this.url = `http://${LOOPBACK}:${port}/`;
    this.#volume = join(dir, "volume");
    this.configuration = [
      `primitive volume ocf:systole:pv path=${quote(this.#volume)} \\`,
      "  op monitor interval=5s",
      `primitive web ocf:systole:process workdir=${quote(dir)} \\`,
      `  command="./node notes.cjs serve ${port}" \\`,
      `  ready="./node notes.cjs check ${port}" op monitor interval=5s`,
      "group notes volume web",
    ];
  }

  /** Puts the program and an empty volume in `dir`. */
  static async install(dir: string): Promise<NoteService> {
    mkdirSync(join(dir, "volume"));
    writeFileSync(join(dir, "notes.cjs"), PROGRAM);
    symlinkSync(process.execPath, join(dir, "node"));
    return new NoteService(dir, await claimPort(dir));
  }

  /** Reads the note, or first replaces it. Gives undefined if nothing answers. */
  async ask(note?: string): Promise<Answer | undefined> {
    const method = note === undefined ? "GET" : "PUT";
    try {
      const response = await fetch(this.url, { method, body: note, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
      return (await response.json()) as Answer;
    } catch {
      return undefined;
    }
  }

  /** Whether the kernel says that this process holds the volume's lock. */
  isLockedBy(pid: number): boolean {
    try {
      return readdirSync(`/proc/${pid}/fd`).some(
        (fd) =>
          /^lock:.*FLOCK.*WRITE/m.test(readIfPresent(`/proc/${pid}/fdinfo/${fd}`) ?? "") &&
          readlinkSync(`/proc/${pid}/fd/${fd}`) === this.#volume,
      );
    } catch {
      return false; // It has just ended.
    }
  }
}
