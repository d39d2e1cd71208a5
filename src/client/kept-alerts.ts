// Alerts that an earlier release stored as XML. Only a cluster that has any pays for loading the XML reader.
import type { Configuration } from "../cib/configuration.ts";
import { isKeptAlerts } from "../cib/foreign.ts";
import type { Edition } from "../cluster/ledger.ts";

export async function withAdoptedAlerts(stored: Edition): Promise<Edition> {
  if (!stored.configuration.foreign.some(isKeptAlerts)) return stored;
  const { adoptAlerts } = await import("../formats/xml/kept-alerts.ts");
  return { ...stored, configuration: adoptAlerts(stored.configuration) };
}

export async function inStoredForm(edited: Configuration, { configuration: stored }: Edition): Promise<Configuration> {
  if (!stored.foreign.some(isKeptAlerts)) return edited;
  return (await import("../formats/xml/kept-alerts.ts")).withAlertsAsStored(edited, stored);
}
