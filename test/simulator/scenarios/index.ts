import type { Scenario } from "../scenario.ts";
import claims from "./claims.ts";
import drains from "./drains.ts";
import fencing from "./fencing.ts";
import ledger from "./ledger.ts";
import members from "./members.ts";
import migration from "./migration.ts";
import orders from "./orders.ts";
import promotion from "./promotion.ts";
import quorum from "./quorum.ts";
import regressions from "./regressions.ts";
import store from "./store.ts";
import watchdogs from "./watchdogs.ts";

export const SCENARIOS: Record<string, readonly Scenario[]> = {
  ledger,
  orders,
  fencing,
  watchdogs,
  quorum,
  promotion,
  migration,
  claims,
  drains,
  members,
  store,
  regressions,
};
