import { present, type Findings } from "../findings.ts";
import { lastOf, usage } from "../flags.ts";
import * as devices from "../stonith/devices.ts";
import * as fences from "../stonith/fences.ts";
import { FLAGS, millisecondsOf, type Asking, type FlagName } from "../stonith/flags.ts";
import { defineTool, liveClient } from "../tool.ts";

const DEFAULT_TIMEOUT_MS = 120_000;

const COMMANDS = {
  fence: (asking) => fences.switchPower(asking, "off"),
  reboot: (asking) => fences.switchPower(asking, "reboot"),
  unfence: (asking) => fences.switchPower(asking, "on"),
  confirm: fences.confirm,
  history: fences.history,
  last: fences.lastFenced,
  list: (asking) => devices.listDevices(asking, asking.subject),
  registered: (asking) => devices.listDevices(asking),
  installed: devices.listInstalled,
  targets: devices.listTargets,
  query: devices.query,
  metadata: devices.metadata,
  validate: devices.validate,
  register: devices.register,
  deregister: devices.deregister,
  addLevel: devices.addLevel,
  deleteLevel: (asking) => devices.setLevel(asking, []),
} satisfies Partial<Record<FlagName, (asking: Asking) => Promise<Findings>>>;

export const tool = defineTool({
  summary: "Fences nodes, and tells of fence devices and of past fences.",
  flags: FLAGS,
  formats: ["xml"],
  async run(given, session, call) {
    const command = lastOf(given, Object.keys(COMMANDS) as (keyof typeof COMMANDS)[]);
    if (command === undefined)
      throw usage("Give a command, such as --list-registered. Run it with --help for the list.");
    if (given.has("cleanup") && command !== "history") throw usage("--cleanup goes only with --history.");
    const timeoutMs = millisecondsOf(given, "timeout") || DEFAULT_TIMEOUT_MS;
    const asking: Asking = {
      subject: given.get(command) ?? "",
      given,
      mentions: call.mentions,
      session,
      timeoutMs,
      client: () => liveClient(session, timeoutMs),
    };
    await present(session, call, given.get("destination"), async () => COMMANDS[command](asking));
  },
});
