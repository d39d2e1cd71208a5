// crm_resource --why. It names only what Pacemaker's names; `systole explain` has every cause.
import { membersOf, parentsOf } from "../../cib/resources.ts";
import { resourceSettings } from "../../cib/settings.ts";
import { primitivesIn, type PrimitivePicture } from "../../client/simulation/picture.ts";
import { markup, type Markup } from "../../formats/xml/markup.ts";
import type { View } from "../status/view.ts";
import type { Session } from "../tool.ts";
import { resourceNamed, type Answer, type Flags } from "./call.ts";
import { viewOf } from "./listings.ts";

interface Verdict {
  readonly id: string;
  readonly running: boolean;
  readonly lines: readonly string[];
  readonly check: Markup;
}

export async function why(given: Flags, session: Session): Promise<Answer> {
  const { view, node } = await viewOf(given, session);
  const id = given.get("resource");
  if (id !== undefined) {
    const { running, lines, check } = verdictOn(view, id, node);
    const attributes = node === undefined ? { running } : { running_on: running ? node : undefined };
    return { lines, xml: [markup("reason", attributes, [check])] };
  }
  const ids =
    node === undefined
      ? view.snapshot.resources.map((each) => each.id)
      : view.primitives.filter((each) => runsOn(each, node)).map(({ instanceId }) => instanceId);
  const verdicts = ids.map((each) => verdictOn(view, each, node));
  const resources = verdicts.map(({ id, running, check }) => markup("resource", { id, running, host: node }, [check]));
  const xml = [markup("reason", {}, [markup("resources", {}, resources)])];
  return { lines: verdicts.flatMap(({ lines }) => lines), xml };
}

function runsOn({ nodes }: PrimitivePicture, node: string | undefined): boolean {
  return nodes.some(({ name }) => node === undefined || name === node);
}

function verdictOn({ snapshot }: View, id: string, node: string | undefined): Verdict {
  const { configuration } = snapshot;
  const resource = resourceNamed(configuration, id);
  const parents = parentsOf(configuration, resource.id);
  const top = parents.at(-1) ?? resource;
  const members = new Set(membersOf(resource).map((member) => member.id));
  const parts = snapshot.resources
    .flatMap(primitivesIn)
    .filter((each) => (id === resource.id ? members.has(each.configuredId) : each.instanceId === id));
  const running = parts.some((part) => runsOn(part, node));
  const { targetRole, managed, promotable } = resourceSettings(configuration, resource, parents);
  const lockedTo = parts.find((part) => part.lockedTo)?.lockedTo?.name;
  const check = {
    remain_stopped: targetRole === "Stopped" || undefined,
    promotable: promotable && targetRole === "Unpromoted" ? false : undefined,
    unmanaged: !managed || undefined,
    "locked-to": lockedTo,
  };
  const lines = [
    `Resource ${id} is ${running ? "" : "not "}running${node === undefined ? "" : ` on host ${node}`}`,
    check.remain_stopped && `Configuration specifies '${top.id}' should remain stopped`,
    check.promotable === false && `Configuration specifies '${top.id}' should not be promoted`,
    check.unmanaged && `Configuration prevents cluster from stopping or starting unmanaged '${top.id}'`,
    lockedTo && `'${top.id}' is locked to node ${lockedTo} due to shutdown`,
  ];
  return {
    id,
    running,
    lines: lines.filter((line) => typeof line === "string"),
    check: markup("check", { id: top.id, ...check }),
  };
}
