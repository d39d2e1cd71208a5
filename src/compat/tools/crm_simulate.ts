import { quote } from "../../cib/problem.ts";
import { parseDate, SECOND_MS } from "../../cib/values.ts";
import { itemReaderFor } from "../../client/cib-xml.ts";
import { pictureOf } from "../../client/simulation/picture.ts";
import { execute } from "../../client/simulation/results.ts";
import { planOf, sceneOf, type Scene } from "../../client/simulation/scene.ts";
import { readSourceFile } from "../../client/source-file.ts";
import { allocationsOf, nodeChangesOf, resourceChangesOf } from "../../client/simulation/transition.ts";
import { printStatus } from "../../formats/xml/status-print.ts";
import { DESTINATION, lastOf, usage, type Given } from "../flags.ts";
import { deliver, resultXml } from "../output.ts";
import { readResult, suppose } from "../simulate/events.ts";
import type { Report } from "../simulate/report.ts";
import { reportText } from "../simulate/text.ts";
import { reportXml } from "../simulate/xml.ts";
import { printOutline } from "../status/outline.ts";
import type { Section } from "../status/sections.ts";
import { snapshotOf } from "../status/snapshot.ts";
import { View } from "../status/view.ts";
import { isoTime } from "../status/words.ts";
import { defineTool, type Call, type Session } from "../tool.ts";

const FLAGS = {
  live: { spellings: "-L --live-check", help: "start from the cluster, or from CIB_file" },
  file: { spellings: "-x --xml-file", value: "FILE", help: "start from this CIB" },
  pipe: { spellings: "-p --xml-pipe", help: "start from the CIB on standard input" },
  run: { spellings: "-R --run", help: "show what the cluster would do" },
  simulate: { spellings: "-S --simulate", help: "as --run, then carry that out on paper and show the result" },
  scores: { spellings: "-s --show-scores", help: "as --run, with each instance's scores" },
  utilization: { spellings: "-U --show-utilization", help: "as --run, with capacities and their use" },
  attributes: { spellings: "-A --show-attrs", help: "show node attributes" },
  failcounts: { spellings: "-c --show-failcounts", help: "show fail counts" },
  quiet: { spellings: "-Q --quiet", help: "show nothing but scores and utilization" },
  nodeUp: { spellings: "-u --node-up", value: "NODE", help: "suppose that it has come up" },
  nodeDown: { spellings: "-d --node-down", value: "NODE", help: "suppose that it is off" },
  nodeFail: { spellings: "-f --node-fail", value: "NODE", help: "suppose that it is lost" },
  inject: { spellings: "-i --op-inject", value: "SPEC", help: "suppose a result, such as db_monitor_10000@node1=7" },
  fail: { spellings: "-F --op-fail", value: "SPEC", help: "as --simulate, and have that operation end so" },
  time: { spellings: "-t --set-datetime", value: "TIME", help: "suppose that it is this time (ISO 8601)" },
  quorum: { spellings: "-q --quorum", value: "BOOLEAN", help: "suppose that there is quorum, or none" },
  grant: { spellings: "-g --ticket-grant", value: "TICKET", help: "suppose that it is granted" },
  revoke: { spellings: "-r --ticket-revoke", value: "TICKET", help: "suppose that it is revoked" },
  standby: { spellings: "-b --ticket-standby", value: "TICKET", help: "suppose that it is on standby" },
  activate: { spellings: "-e --ticket-activate", value: "TICKET", help: "suppose that it is active" },
  saveInput: { spellings: "-I --save-input", value: "FILE", help: "write the CIB that is planned on" },
  saveOutput: { spellings: "-O --save-output", value: "FILE", help: "write the CIB as it is in the end" },
  destination: DESTINATION,
  fancy: { spellings: "--text-fancy", help: "keep the headings beside scores and utilization" },
  ignored: { spellings: "-a --all-actions | -j --pending", help: "has no effect" },
};
type Name = keyof typeof FLAGS;

interface Start {
  readonly scene: Scene;
  /** The text of the CIB, if there was one. */
  readonly xml?: string;
  /** Tells which time is supposed, unless it is the present. */
  readonly notice: string | undefined;
}

/** A saved scheduler input says when it was planned on. */
const EXECUTION_DATE = /<cib\s[^>]*\bexecution-date=["'](\d{1,11})["']/;

async function startingPoint(given: Given<Name>, session: Session): Promise<Start> {
  const time = given.get("time");
  const now = time === undefined ? undefined : parseDate(time);
  if (time !== undefined && now === undefined)
    throw usage(`--set-datetime takes a time such as 2030-01-31T12:00:00Z, not ${quote(time)}.`);
  const notice = time && `Setting effective cluster time: ${time}`;
  const origin = lastOf(given, ["live", "file", "pipe"]);
  if (origin === undefined) throw usage("Say where to start from: --live-check, --xml-file or --xml-pipe.");
  const path = origin === "live" ? session.env.CIB_file : origin === "pipe" ? "-" : given.get("file");
  if (origin === "live" && !path) {
    const scene = await (await session.cib()).scene();
    return { scene: { ...scene, now: now ?? scene.now }, notice };
  }
  const source = await readSourceFile(path ?? "");
  const planned = Number(EXECUTION_DATE.exec(source.text)?.[1]) * SECOND_MS || undefined;
  return {
    scene: sceneOf(source, now ?? planned ?? Date.now(), await itemReaderFor(source)),
    xml: source.text,
    notice: notice ?? (planned ? `Using the original execution date of: ${isoTime(planned)}` : undefined),
  };
}

async function run(given: Given<Name>, session: Session, call: Call<Name>): Promise<void> {
  const failures = call.mentions.filter(([name]) => name === "fail").map(([, spec]) => readResult(spec));
  const start = await startingPoint(given, session);
  const { scene, modifications } = suppose(start.scene, call.mentions);
  const extras = (["attributes", "failcounts"] as const).filter((name) => given.has(name));
  const sections = new Set<Section>(["nodes", "resources", ...extras]);
  if (given.has("failcounts")) sections.add("failures");
  const viewOf = (shown: Scene, xml?: string): View =>
    new View(snapshotOf(shown, xml), { sections, inactive: true, rawFailures: true });

  const simulates = given.has("simulate") || given.has("fail");
  const isScored = given.has("scores") || given.has("utilization");
  const plan = simulates || isScored || given.has("run") ? planOf(scene) : undefined;
  const execution = plan && simulates ? execute(scene, plan, failures) : undefined;
  const current = viewOf(start.scene, start.xml);
  const { nodes, logs } = current.snapshot;
  const unseen = new Set(nodes.map(({ name }) => name).filter((name) => !logs.has(name)));
  const report: Report = {
    notice: start.notice,
    current,
    modifications,
    scores: plan && given.has("scores") ? allocationsOf(plan) : undefined,
    utilization: plan && given.has("utilization") ? allocationsOf(plan) : undefined,
    changes: plan && { nodes: nodeChangesOf(plan, unseen), resources: resourceChangesOf(plan, pictureOf(plan)) },
    execution,
    revised: execution && viewOf(execution.scene),
  };

  for (const [flag, { configuration, status }] of [
    ["saveInput", scene],
    ["saveOutput", execution?.scene ?? scene],
  ] as const) {
    if (given.has(flag)) deliver(session, given.get(flag), printStatus(configuration, status));
  }
  const text =
    session.format === "xml"
      ? resultXml(call, reportXml(report))
      : printOutline(reportText(report, given.has("quiet")), !isScored || given.has("fancy"));
  deliver(session, given.get("destination"), text);
}

export const tool = defineTool({
  summary: "Shows what a cluster would do, as things are or as they might be. It changes nothing.",
  flags: FLAGS,
  formats: ["xml"],
  usesCib: true,
  run,
});
