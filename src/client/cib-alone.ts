// What an agent is told while its node has no quorum, and perhaps no store. It may need an answer in order to stop.
import type { OwnView } from "../cluster/inquiries.ts";
import type { CibAccess } from "./cib-access.ts";
import { SystoleError } from "./errors.ts";
import { sceneFrom } from "./simulation/scene.ts";

export function aloneCib({ observation, version }: NonNullable<OwnView["alone"]>): CibAccess {
  const edition = { configuration: observation.configuration, version };
  return {
    client: undefined,
    configuration: () => Promise.resolve(edition),
    scene: () => Promise.resolve(sceneFrom(observation)),
    xml: async () => (await import("./cib-xml.ts")).printEdition(edition, observation.status),
    edit: () => Promise.reject(new SystoleError("failed", "This node has no quorum. Nothing was changed.")),
    close: () => undefined,
  };
}
