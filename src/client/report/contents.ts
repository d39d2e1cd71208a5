// What goes into a report. Nothing becomes a file but through the censor, and what cannot be had is noted.
import { release as kernelRelease } from "node:os";
import type { Configuration } from "../../cib/configuration.ts";
import { NODE_NAME_PATTERN } from "../../cib/limits.ts";
import type { Edition } from "../../cluster/ledger.ts";
import { printCrm } from "../../formats/crm/printer.ts";
import { thisRelease } from "../../system/release.ts";
import { printEdition } from "../cib-xml.ts";
import type { Client } from "../client.ts";
import type { Deadline } from "../deadline.ts";
import { type Attempt, attempt } from "../doctor/asking.ts";
import { diagnose, type Examination } from "../doctor/diagnosis.ts";
import { nodeDirsIn } from "../doctor/disk.ts";
import { examine, examineDisk } from "../doctor/examination.ts";
import { SystoleError } from "../errors.ts";
import { Censor } from "./censor.ts";
import { logsOf, type LogSources } from "./logs.ts";
import { learnMachineSecrets } from "./machine-secrets.ts";
import { keptVersions } from "./versions.ts";

const VERSIONS_PACKED = 10;

export interface ReportOptions {
  readonly dir: string;
  readonly connect: () => Promise<Client>;
  readonly deadline: Deadline;
  /** Logs and history before this are left out. In milliseconds since 1970. */
  readonly since: number;
}

export interface Contents {
  /** Texts by their paths. */
  readonly files: ReadonlyMap<string, string>;
  /** Whole sentences. */
  readonly missing: readonly string[];
}

export async function gatherReport({ dir, connect, deadline, since }: ReportOptions): Promise<Contents> {
  const nodeDirs = nodeDirsIn(dir);
  const client = await attempt(deadline, connect);
  const ask = async <Value>(read: (client: Client, within: Deadline) => Promise<Value>): Promise<Attempt<Value>> =>
    client.value ? attempt(deadline, (within) => read(client.value, within)) : { why: client.why };
  const [examination, history, inStore] = await Promise.all([
    attempt(deadline, () => (client.value ? examine(client.value, deadline) : examineDisk(dir, client.why))),
    ask((asked, within) => asked.history(within)),
    ask((asked, within) => asked.versions(within)),
  ]);
  if (!examination.value && nodeDirs.size === 0) throw new SystoleError("unreachable", `${examination.why}.`);
  const versions = await keptVersions(inStore.value ?? [], nodeDirs.values());
  const facts = examination.value?.facts;

  const censor = new Censor();
  await learnMachineSecrets(censor, [dir, ...nodeDirs.values()]);
  censor.learnFrom([versions, facts?.scene, facts?.configuration]);

  const folder = new Folder(censor);
  if (examination.value) addState(folder, examination.value, versions.at(-1)?.version ?? 1);
  else folder.lacks("The configuration, the status and the doctor's findings", examination.why);
  if (history.value)
    folder.addData("history.json", { history: history.value.filter(({ at }) => Date.parse(at) >= since) });
  else folder.lacks("The history", history.why);
  for (const edition of versions.slice(-VERSIONS_PACKED)) addVersion(folder, edition);
  folder.addData("releases.json", releasesOf(examination.value));

  const nodes = new Set([...(facts?.members ?? []).map(({ name }) => name), ...nodeDirs.keys()]);
  const reached = facts?.overview ? client : { why: 'the cluster cannot be reached. Run "systole report" there too' };
  await addLogs(folder, [...nodes], since, { nodeDirs, client: reached, deadline });
  return folder.withSummary(since);
}

class Folder {
  readonly files = new Map<string, string>();
  readonly #missing: string[] = [];

  constructor(readonly censor: Censor) {}

  addData(path: string, data: unknown): void {
    this.files.set(path, `${JSON.stringify(this.censor.data(data), null, 2)}\n`);
  }

  lacks(what: string, why = "unknown"): void {
    this.#missing.push(`${what}: ${why}.`);
  }

  withSummary(since: number): Contents {
    const missing = this.censor.data(this.#missing);
    const lines = [
      `Made by systole ${thisRelease()} at ${new Date().toISOString()}.`,
      ...(since > 0 ? [`Logs and history begin at ${new Date(since).toISOString()}.`] : []),
      "Secrets are shown as ******.",
      ...(this.files.has("cib.xml") ? ["To replay it: systole simulate --xml-file cib.xml"] : []),
      "",
      missing.length > 0 ? "Missing:" : "Nothing is missing.",
      ...missing.map((sentence) => `  ${sentence}`),
    ];
    return { files: new Map([["summary.txt", `${lines.join("\n")}\n`], ...this.files]), missing };
  }
}

function addState(folder: Folder, examination: Examination, version: number): void {
  const { facts, lacking } = examination;
  const { scene, overview, store } = facts;
  const { configuration, status } = folder.censor.model({
    ...scene,
    configuration: withoutForeign(scene.configuration),
  });
  folder.files.set("configuration.crm", printCrm(configuration));
  folder.files.set("cib.xml", printEdition({ configuration, version }, status));
  folder.addData("doctor.json", diagnose(examination));
  if (!overview) {
    folder.lacks("The status (cib.xml has the configuration on disk, with every node offline)", lacking.overview);
    return;
  }
  folder.addData("status.json", { ...overview, store: store === "single" ? undefined : store });
  if (!facts.losses) folder.lacks("The present status (cib.xml has the last known)", lacking.losses);
}

function addVersion(folder: Folder, edition: Edition): void {
  const { version, configuration } = edition;
  folder.files.set(`versions/${version}.crm`, printCrm(folder.censor.model(withoutForeign(configuration))));
}

/** One node after another, so that the store carries one node's logs at a time. */
async function addLogs(folder: Folder, nodes: readonly string[], since: number, sources: LogSources): Promise<void> {
  for (const node of nodes.filter((name) => NODE_NAME_PATTERN.test(name))) {
    const { value: tails, why } = await logsOf(node, since, sources);
    if (!tails) folder.lacks(`The logs of ${node}`, why);
    for (const { file, text, gap } of tails ?? []) {
      if (text !== "") folder.files.set(`logs/${node}/${file}`, folder.censor.log(text));
      if (gap !== undefined) folder.lacks(`${text === "" ? "All" : "The beginning"} of ${file} of ${node}`, gap);
    }
  }
}

function releasesOf(examination: Examination | undefined): object {
  const nodes = examination?.facts.overview?.nodes.map(({ name, release }) => ({ name, systole: release }));
  return { systole: thisRelease(), node: process.version, kernel: kernelRelease(), architecture: process.arch, nodes };
}

/** Nobody can tell what is secret in XML that systole only keeps. */
function withoutForeign(configuration: Configuration): Configuration {
  return { ...configuration, foreign: [] };
}
