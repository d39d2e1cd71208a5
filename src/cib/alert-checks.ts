// Whether an alert can be sent. No message shows a recipient, which may be a URL with a token in it.
import { ALERT_META, isWebhook } from "./alerts.ts";
import type { Alert, Configuration, Recipient } from "./configuration.ts";
import { isLargerThan, LIMITS } from "./limits.ts";
import { checkAttributes, checkOptions, checkVariables, entriesOf } from "./option-checks.ts";
import { error, type Problem, quote, slip } from "./problem.ts";
import { checkSetRules } from "./rule-checks.ts";

export function* checkAlerts({ alerts = [] }: Configuration): Iterable<Problem> {
  for (const alert of alerts) {
    const { id, recipients, select, attributeNames } = alert;
    yield* isWebhook(alert) ? checkWebhook(alert) : checkPath(alert);
    if (attributeNames && !select?.includes("attributes")) {
      yield error({ id }, `${id} names attributes, but does not select them.`, 'Add "attributes" to its select.');
    }
    yield* checkAttributes(id, attributeNames?.map((name) => [name, ""] as const) ?? []);
    if (recipients.length > LIMITS.recipientsPerAlert) {
      const cause = `${id} has ${recipients.length} recipients; the limit is ${LIMITS.recipientsPerAlert}.`;
      yield error({ id }, cause, "Have its agent read a list from one recipient.");
      continue;
    }
    for (const { value } of recipients) yield* checkAttributes(id, [["recipient", value]]);
    for (const holder of [alert, ...recipients]) yield* checkSets(id, holder);
  }
}

/** Whether the program exists is not asked: it is the nodes that must have it. */
function* checkPath({ id, path }: Alert): Iterable<Problem> {
  const subject = { id, word: path };
  if (path.includes("\0") || isLargerThan(path, LIMITS.pathBytes)) {
    yield error(subject, `${id}: its path cannot name a file.`, `Use up to ${LIMITS.pathBytes} bytes, without a NUL.`);
  } else if (!path.startsWith("/")) {
    yield slip(
      subject,
      `${id}: the path ${quote(path)} is not absolute.`,
      'Give the agent\'s whole path, from "/", or the word "webhook".',
    );
  }
}

/** These are slips, so that a CIB whose agent happens to be called `webhook` still loads. */
function* checkWebhook(alert: Alert): Iterable<Problem> {
  const { id, recipients, select } = alert;
  if (recipients.length === 0) yield slip({ id }, `${id} is a webhook without a URL.`, 'Add "to https://HOST/PATH".');
  if (select?.includes("attributes")) {
    yield slip({ id }, `${id}: a webhook is not told of attributes.`, "Select nodes, fencing or resources.");
  }
  for (const [position, { value }] of recipients.entries()) {
    if (/^https?:\/\/\S+$/i.test(value) && URL.canParse(value)) continue;
    yield slip({ id }, `${id}: recipient ${position + 1} is not a URL.`, 'Begin it with "https://" or "http://".');
  }
  for (const [name, value] of [alert, ...recipients].flatMap(({ parameters }) => entriesOf(parameters))) {
    const subject = { id, word: name };
    if (name !== "token" && name !== "secret") {
      yield slip(subject, `${id}: a webhook has no attribute ${quote(name)}.`, 'It takes "token" and "secret".');
    } else if (name === "token" && /[^ -~]/.test(value)) {
      yield slip(subject, `${id}: its token cannot be sent in a header.`, "Use printable ASCII characters.");
    }
  }
}

function* checkSets(id: string, { parameters, meta }: Alert | Recipient): Iterable<Problem> {
  yield* checkVariables(id, entriesOf(parameters));
  yield* checkAttributes(id, entriesOf(meta));
  yield* checkOptions(id, entriesOf(meta), ALERT_META);
  yield* checkSetRules(id, [...parameters, ...meta]);
}
