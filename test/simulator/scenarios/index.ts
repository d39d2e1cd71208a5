import type { Scenario } from "../scenario.ts";
import fencing from "./fencing.ts";
import ledger from "./ledger.ts";
import orders from "./orders.ts";
import quorum from "./quorum.ts";
import regressions from "./regressions.ts";

export const SCENARIOS: Record<string, readonly Scenario[]> = { ledger, orders, fencing, quorum, regressions };
