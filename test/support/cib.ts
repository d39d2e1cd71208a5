// Small CIBs: a configuration in crm text on the nodes n1 to n3, and a status in XML.
import { sceneOf } from "../../src/client/simulation/scene.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { configurationOf } from "../scheduler/world.ts";

export const NOW = Date.UTC(2030, 0, 1);

const pairs = (values: object) =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${value}"`)
    .join("");

export function op(operation: string, call: number, { interval = 0, expected = 0, rc = 0, status = 0, at = 0 } = {}) {
  const result = { "op-status": status, "rc-code": rc, "last-rc-change": at };
  return `<lrm_rsc_op${pairs({ operation, interval, "call-id": call, "transition-key": `1:1:${expected}:c`, ...result })}/>`;
}

export function history(id: string, ...entries: string[]) {
  return `<lrm_resource id="${id}" class="ocf" provider="heartbeat" type="Dummy">${entries.join("")}</lrm_resource>`;
}

export function nodeState(name: string, membership = {}, histories: string[] = [], attributes = {}) {
  const member = { in_ccm: "true", crmd: "online", join: "member", expected: "member" };
  const nvpairs = Object.entries(attributes).map(([name, value]) => `<nvpair${pairs({ name, value })}/>`);
  return `<node_state${pairs({ id: name, uname: name, ...member, ...membership })}>
    <transient_attributes><instance_attributes>${nvpairs.join("")}</instance_attributes></transient_attributes>
    <lrm><lrm_resources>${histories.join("")}</lrm_resources></lrm></node_state>`;
}

export function cibOf(text: string, states = ["n1", "n2", "n3"].map((name) => nodeState(name))) {
  const configuration = configurationOf(`node n1; node n2; node n3; ${text}`);
  return printCib(configuration, { header: { "have-quorum": 1 } }).replace(
    "<status/>",
    `<status>\n${states.join("\n")}</status>`,
  );
}

export function sceneWith(text: string, states?: string[]) {
  return sceneOf({ name: "test.xml", text: cibOf(text, states) }, NOW);
}
