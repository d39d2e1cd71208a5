// The library's connection: a few promises in front of the client, which stays free to change.
import { type Client, connect as connectClient } from "../client/client.ts";
import { SystoleError } from "../client/errors.ts";
import { promoted, started, stopped } from "../client/goals.ts";
import { submit } from "../client/load.ts";
import { type Proposal, proposeLoad } from "../client/proposals.ts";
import { explain, historyOf } from "../client/queries.ts";
import { liveScene } from "../client/simulation/scene.ts";
import { primitiveIdsOf, promotableTargetsOf, targetsOf } from "../client/targets.ts";
import type * as Api from "./api.d.ts";
import { checked, ConnectOptions, EditOptions, Goal, Id, Input, sourceOf, Suppositions } from "./arguments.ts";
import { proposeChange } from "./change.ts";
import { forecastWith } from "./simulate.ts";

const GOALS = { started, stopped, promoted };

export const connect: typeof Api.connect = async (options = {}) => {
  const closing = new AbortController();
  const client = await connectClient({ ...checked("options", ConnectOptions, options), signal: closing.signal });

  let underway = 0;
  // An edit that lost its connection half-way would not know its fate, so the last call closes the door.
  const releaseIfIdle = (): void => {
    if (closing.signal.aborted && underway === 0) client.close();
  };

  function call<Args extends unknown[], Result>(method: (client: Client, ...args: Args) => Promise<Result>) {
    return async (...args: Args): Promise<Result> => {
      if (closing.signal.aborted) throw new SystoleError("usage", "This connection is closed. Connect again.");
      underway += 1;
      try {
        return await method(client, ...args).catch(rethrow);
      } finally {
        underway -= 1;
        releaseIfIdle();
      }
    };
  }

  return {
    edit: call(edit),
    status: call((client) => client.status()),
    configuration: call(async (client) => (await client.configuration()).configuration),
    explain: call(async (client, id?: string) => explain(client, checked("id", Id, id))),
    history: call(async (client, id?: string) => historyOf(client, checked("id", Id, id))),
    wait: call(wait),
    simulate: call(simulate),
    close() {
      closing.abort();
      releaseIfIdle();
    },
  };
};

function rethrow(error: unknown): never {
  const isFromNewerRelease = error instanceof Error && error.name === "NewerFormatError";
  throw isFromNewerRelease ? new SystoleError("invalid", error.message) : error;
}

async function edit(client: Client, change: Api.Input | Api.Change, options: Api.EditOptions = {}): Promise<Api.Edit> {
  const { replace = false, force } = checked("options", EditOptions, options);
  const { receipt } = await submit(client, await proposalOf(change, replace), { force });
  return { version: receipt.version, change: receipt.change, changes: receipt.changes, warnings: receipt.warnings };
}

async function proposalOf(change: Api.Input | Api.Change, replace: boolean): Promise<Proposal> {
  if (typeof change === "function") return proposeChange(change);
  return proposeLoad(replace ? "replace" : "update", [await sourceOf(checked("change", Input, change))]);
}

async function wait(client: Client, given?: Api.Goal): Promise<Api.Status> {
  const goal = checked("goal", Goal, given);
  if (goal === undefined) return client.settle();
  const receipt = await client.request({ type: "sync" });
  const { configuration } = await client.configuration(receipt.deadline);
  const find = goal.state === "promoted" ? promotableTargetsOf : targetsOf;
  return client.waitFor(GOALS[goal.state](primitiveIdsOf(find(configuration, [goal.resource]))), receipt);
}

async function simulate(client: Client, given: Api.Suppositions = {}): Promise<Api.Forecast> {
  const suppositions = checked("suppositions", Suppositions, given);
  return forecastWith(await liveScene(client, suppositions.now?.getTime()), suppositions);
}
