// Earlier releases stored `<alerts>` as foreign XML. It is read as alerts, and stays as it is until one is changed.
import { withAlerts } from "../../cib/alerts.ts";
import type { Configuration } from "../../cib/configuration.ts";
import { isKeptAlerts, withoutOrphans } from "../../cib/foreign.ts";
import { isSame } from "../../cib/is-same.ts";
import { mergeUpdate } from "../../cib/merge.ts";
import { emptyConfiguration } from "../../cib/resources.ts";
import { validateChange } from "../../cib/validate.ts";
import { readCib } from "./read.ts";

/** Alerts with an error stay foreign, as they would stand in the way of every edit. */
export function adoptAlerts(stored: Configuration): Configuration {
  const sections = stored.foreign.filter(isKeptAlerts).map(({ text }) => text);
  const read = readCib({ name: "alerts", text: `<configuration>${sections.join("")}</configuration>` });
  const { alerts, foreign } = read.configuration;
  const rest = { ...stored, foreign: stored.foreign.filter((part) => !isKeptAlerts(part)) };
  const adopted = mergeUpdate(rest, { ...emptyConfiguration(), alerts, foreign });
  const problems = [...read.problems, ...validateChange(stored, adopted, { lenient: true })];
  return problems.some(({ severity }) => severity === "error") ? stored : adopted;
}

/** During an upgrade the controller may be of an earlier release, which would refuse an edit that has `alerts`. */
export function withAlertsAsStored(edited: Configuration, stored: Configuration): Configuration {
  const adopted = adoptAlerts(stored);
  if (adopted.foreign.some(isKeptAlerts) || !adopted.alerts || !isSame(edited.alerts, adopted.alerts)) return edited;
  const restored = withAlerts(edited, stored.alerts ?? []);
  const others = withoutOrphans(edited.foreign, restored).filter((part) => !isKeptAlerts(part));
  return { ...restored, foreign: [...others, ...stored.foreign.filter(isKeptAlerts)] };
}
