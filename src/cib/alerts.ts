// Alerts: who is told of which events, and on what terms.
import { valuesIn } from "./attributes.ts";
import type { Alert, AlertTopic, Configuration, Recipient } from "./configuration.ts";
import { option, type OptionTable, type OptionValues, readOptions } from "./options.ts";
import { boolean, duration, type ValueType } from "./value-types.ts";
import { DAY_MS, SECOND_MS } from "./values.ts";

const anyText: ValueType<string> = { expected: "text", read: (text) => text };

const MOST_RETRIES = 100;
const retries: ValueType<number> = {
  expected: `a whole number from 0 to ${MOST_RETRIES}`,
  read: (text) => (/^\d+$/.test(text) && Number(text) <= MOST_RETRIES ? Number(text) : undefined),
};

export const ALERT_META = {
  noun: "meta attribute of an alert",
  honoured: {
    enabled: option("enabled", boolean, true),
    timeoutMs: option("timeout", duration(1, DAY_MS), 30 * SECOND_MS),
    timestampFormat: option("timestamp-format", anyText, "%H:%M:%S.%06N"),
    retries: option("retries", retries, 10),
    routine: option("routine", boolean, false),
  },
  ignored: [],
  inert: [],
} satisfies OptionTable;

/** In place of an agent's path: systole itself posts to each recipient, which is a URL. */
const WEBHOOK = "webhook";

export function isWebhook({ path }: Pick<Alert, "path">): boolean {
  return path === WEBHOOK;
}

const USUAL_TOPICS: readonly AlertTopic[] = ["nodes", "fencing", "resources"];

/** One recipient of one alert, or an alert that has none. */
export interface Addressee extends OptionValues<typeof ALERT_META> {
  readonly alert: string;
  /** Its place among the alert's recipients. Messages name it by this, as its value may be a secret. */
  readonly position: number;
  readonly path: string;
  readonly recipient: string | undefined;
  readonly parameters: Readonly<Record<string, string>>;
}

export function selects({ select = [], attributeNames = [] }: Alert, topic: AlertTopic, attribute = ""): boolean {
  if (!(select.length > 0 ? select : USUAL_TOPICS).includes(topic)) return false;
  return topic !== "attributes" || attributeNames.length === 0 || attributeNames.includes(attribute);
}

/** Those that are enabled at this time. A recipient's values outrank the alert's, but cannot enable a disabled alert. */
export function addresseesOf(alert: Alert, now: number): Addressee[] {
  if (!readOptions(ALERT_META, valuesIn({ now }, alert.meta)).enabled) return [];
  const recipients: (Recipient | undefined)[] = alert.recipients.length > 0 ? alert.recipients : [undefined];
  return recipients
    .map((recipient, position) => ({
      alert: alert.id,
      position,
      path: alert.path,
      recipient: recipient?.value,
      parameters: Object.fromEntries(valuesIn({ now }, recipient?.parameters ?? [], alert.parameters)),
      ...readOptions(ALERT_META, valuesIn({ now }, recipient?.meta ?? [], alert.meta)),
    }))
    .filter(({ enabled }) => enabled);
}

/** A configuration without alerts has no such field. */
export function withAlerts(configuration: Configuration, alerts: Alert[]): Configuration {
  const { alerts: _replaced, ...rest } = configuration;
  return alerts.length > 0 ? { ...rest, alerts } : rest;
}
