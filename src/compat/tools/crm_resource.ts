import { lastOf, usage } from "../flags.ts";
import { deliver, resultXml } from "../output.ts";
import type { Answer, Command } from "../resource/call.ts";
import { COMMANDS, FLAGS } from "../resource/flags.ts";
import { defineTool } from "../tool.ts";

type Name = keyof typeof COMMANDS;

const actions = (): Promise<typeof import("../resource/actions.ts")> => import("../resource/actions.ts");
const agents = (): Promise<typeof import("../resource/agents.ts")> => import("../resource/agents.ts");
const constraints = (): Promise<typeof import("../resource/constraints.ts")> => import("../resource/constraints.ts");
const failures = (): Promise<typeof import("../resource/failures.ts")> => import("../resource/failures.ts");
const listings = (): Promise<typeof import("../resource/listings.ts")> => import("../resource/listings.ts");
const moves = (): Promise<typeof import("../resource/moves.ts")> => import("../resource/moves.ts");
const values = (): Promise<typeof import("../resource/values.ts")> => import("../resource/values.ts");

function refused(flag: string, why: string): Command {
  return () => {
    throw usage(`${flag} is not supported: ${why}`);
  };
}

const BYPASS =
  "it would run an agent beside the cluster's own operations. " +
  'To see what an agent does, use "systole resource trace"; to see what runs, use --refresh.';

const RUN: Record<Name, Command> = {
  list: async (given, session) => (await listings()).listAll(given, session),
  listRaw: async (given, session) => (await listings()).listRaw(given, session),
  operations: async (given, session) => (await listings()).listOperations(given, session, false),
  allOperations: async (given, session) => (await listings()).listOperations(given, session, true),
  xml: async (given, session) => (await listings()).queryXml(given, session, false),
  rawXml: async (given, session) => (await listings()).queryXml(given, session, true),
  standards: async () => (await agents()).standards(),
  providers: async () => (await agents()).providers(),
  agents: async (given) => (await agents()).agents(given),
  alternatives: async (given) => (await agents()).alternatives(given),
  metadata: async (given) => (await agents()).metadata(given),
  validate: async (...call) => (await agents()).validate(...call),
  get: async (given, session) => (await values()).getValue(given, session),
  property: async (given, session) => (await values()).getProperty(given, session),
  set: async (given, session) => (await values()).setValue(given, session),
  unset: async (given, session) => (await values()).deleteValue(given, session),
  locate: async (given, session) => (await import("../resource/locate.ts")).locate(given, session),
  why: async (given, session) => (await import("../resource/why.ts")).why(given, session),
  constraints: async (given, session) => (await constraints()).listConstraints(given, session),
  stack: async (given, session) => (await constraints()).listConstraints(given, session),
  cleanup: async (given, session) => (await failures()).recheck("cleanup", given, session),
  refresh: async (given, session) => (await failures()).recheck("refresh", given, session),
  fail: async (given, session) => (await actions()).fail(given, session),
  move: async (given, session) => (await moves()).move(given, session),
  ban: async (given, session) => (await moves()).ban(given, session),
  clear: async (given, session) => (await moves()).clear(given, session),
  delete: async (given, session) => (await actions()).remove(given, session),
  restart: async (given, session) => (await actions()).restart(given, session),
  wait: async (given, session) => (await actions()).wait(given, session),
  digests: refused("--digests", "systole compares parameters themselves, and keeps no digests."),
  forceStart: refused("--force-start", BYPASS),
  forceStop: refused("--force-stop", BYPASS),
  forcePromote: refused("--force-promote", BYPASS),
  forceDemote: refused("--force-demote", BYPASS),
  forceCheck: refused("--force-check", BYPASS),
};

export const tool = defineTool({
  summary: "Shows, changes, moves and cleans up resources.",
  flags: FLAGS,
  formats: ["xml"],
  usesCib: true,
  async run(given, session, call) {
    const command = lastOf(given, Object.keys(COMMANDS) as Name[]) ?? "list";
    if (given.has("expired") && command !== "clear") throw usage("--expired requires --clear or -U");
    let answer: Answer;
    try {
      answer = await RUN[command](given, session, call);
    } catch (error) {
      if (session.format !== "xml") throw error;
      answer = { failure: error as Error };
    }
    const { lines = [], notes = [], xml = [], complaints = [], failure } = answer;
    const text = [...(given.has("quiet") ? [] : notes), ...lines].map((line) => `${line}\n`).join("");
    deliver(session, given.get("destination"), session.format === "xml" ? resultXml(call, xml, failure) : text);
    for (const line of complaints) session.complain(line);
    if (failure) throw failure;
  },
});
