import { randomUUID } from "node:crypto";
import type { Configuration } from "../cib/configuration.ts";
import { clusterSettings } from "../cib/settings.ts";
import { afterSurvey, type Suspect } from "../cluster/locks/audit.ts";
import { hasLocks, targetsOf } from "../cluster/locks/sites.ts";
import { describeGaps, surveyLocks, type Surveyor } from "../cluster/locks/survey.ts";
import type { Edition } from "../cluster/ledger.ts";
import type { Notice } from "../cluster/messages.ts";
import type { Overview } from "../cluster/overview.ts";
import { isNewer } from "../cluster/revision.ts";
import { ClientStore } from "../store/client-store.ts";
import { messageOf } from "../system/errors.ts";
import { CronAlarm } from "./cron-alarm.ts";
import type { Home } from "./home.ts";
import type { Log } from "./log.ts";

const AUDIT_LIMIT_MS = 600_000;
const OVERVIEW_LIMIT_MS = 10_000;
const REREAD_MS = 200;
/** A warning must not outlast its lock by a whole turn of the schedule. */
const RECHECK_MS = 60_000;

/** Looks for locks that nothing accounts for, on `lock-audit-schedule`, while this node is the controller. */
export class Auditor {
  readonly #home: Home;
  readonly #log: Log;
  readonly #leads: () => boolean;
  readonly #alarm = new CronAlarm(() => this.#ring("all"));
  #edition: Edition | undefined;
  #recheck: NodeJS.Timeout | undefined;
  #store: ClientStore | undefined;
  #complaints: readonly string[] = [];
  #isClosed = false;

  constructor(home: Home, log: Log, leads: () => boolean) {
    this.#home = home;
    this.#log = log;
    this.#leads = leads;
  }

  overhear({ slot, body }: Notice): void {
    if (slot !== "edition" || this.#isClosed) return;
    const edition = body as Edition;
    if (this.#edition && edition.version <= this.#edition.version) return;
    this.#edition = edition;
    const { configuration } = edition;
    this.#follow(hasLocks(configuration) ? clusterSettings(configuration).lockAuditSchedule : "off");
  }

  close(): void {
    this.#isClosed = true;
    this.#follow("off");
    clearInterval(this.#recheck);
    this.#store?.close();
  }

  #follow(expression: string): void {
    if (!this.#alarm.set(expression)) return;
    this.#recheck ??= setInterval(() => this.#ring("suspects"), RECHECK_MS).unref();
    if (this.#alarm.isOff()) this.#ring("suspects");
  }

  /** One audit runs at a time. What fails here is only logged. */
  #ring(scope: "all" | "suspects"): void {
    if (this.#store || this.#isClosed || !this.#edition || !this.#leads()) return;
    const store = (this.#store = new ClientStore(this.#home.address));
    this.#audit(store, this.#edition.configuration, scope)
      .catch((error: unknown) => this.#complain([`The audit of the locks failed: ${messageOf(error)}`]))
      .finally(() => {
        store.close();
        this.#store = undefined;
      });
  }

  async #audit(store: ClientStore, configuration: Configuration, scope: "all" | "suspects"): Promise<void> {
    const errands = await store.errands();
    const before = await errands.readSuspects();
    if (scope === "suspects" && before.length === 0) return;
    if (this.#alarm.isOff()) return errands.writeSuspects([]);

    const surveyor = this.#surveyorOn(store);
    const overview = await surveyor.overview();
    const all = targetsOf(configuration, overview, Date.now());
    const suspected = new Set(before.map(({ id }) => id));
    const targets = all.filter(({ site }) => scope === "all" || suspected.has(site.id));
    const survey = await surveyLocks(surveyor, targets, overview);
    const unread = new Set(survey.gaps.map(({ id }) => id));
    const after = afterSurvey(before, survey, (id) => unread.has(id), Date.now());
    this.#logChanges(before, after);
    if (scope === "all") this.#complain(describeGaps(survey.gaps.filter(({ expected }) => !expected)));
    await errands.writeSuspects(this.#alarm.isOff() ? [] : after);
  }

  #surveyorOn(store: ClientStore): Surveyor {
    const who = `the audit on ${this.#home.name}`;
    const endsAt = performance.now() + AUDIT_LIMIT_MS;
    return {
      cluster: this.#home.address.cluster,
      overview: () => freshOverview(store, who),
      send: (node, task) => store.send(node, { id: randomUUID(), who, task }, endsAt - performance.now()),
    };
  }

  #logChanges(before: readonly Suspect[], after: readonly Suspect[]): void {
    const lacking = (these: readonly Suspect[], others: readonly Suspect[]): Suspect[] => {
      const keys = new Set(others.map(({ key }) => key));
      return these.filter(({ key }) => !keys.has(key));
    };
    for (const { id, description } of lacking(after, before)) {
      this.#log.warn(`On ${id}, nothing accounts for ${description}.`);
    }
    for (const { id, description } of lacking(before, after)) {
      this.#log.info(`On ${id}, the audit no longer finds ${description}.`);
    }
  }

  /** A trouble that lasts is logged once. */
  #complain(complaints: readonly string[]): void {
    if (this.#isClosed) return;
    for (const complaint of complaints) if (!this.#complaints.includes(complaint)) this.#log.warn(complaint);
    this.#complaints = complaints;
  }
}

async function freshOverview(store: ClientStore, who: string): Promise<Overview> {
  const endsAt = performance.now() + OVERVIEW_LIMIT_MS;
  const outcome = await store.ask({ id: randomUUID(), who, wish: { type: "sync" } }, OVERVIEW_LIMIT_MS);
  while (outcome?.type === "done" && performance.now() < endsAt) {
    const { latest } = await store.readOverview();
    if (latest?.overview.controller && !isNewer(outcome.seenFrom, latest.revision)) return latest.overview;
    await store.changed(REREAD_MS);
  }
  throw new Error("no controller says what runs");
}
