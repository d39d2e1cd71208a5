// From what the operator wrote to one atomic edit: read, merge, validate whole, ask the agents, store.
import type { Configuration } from "../cib/configuration.ts";
import { checkLiveProperties } from "../cib/live-checks.ts";
import { formatProblem, type Problem } from "../cib/problem.ts";
import { agentName, primitivesOf } from "../cib/resources.ts";
import { validateChange } from "../cib/validate.ts";
import type { Draft, Resolved } from "../formats/draft.ts";
import type { Source } from "../formats/source.ts";
import { AgentChecker } from "./agent-checks.ts";
import type { CibAccess, Edited } from "./cib-access.ts";
import type { Client, Receipt } from "./client.ts";
import type { Deadline } from "./deadline.ts";
import { Withheld } from "./dry-run.ts";
import { SystoleError } from "./errors.ts";
import { checkMembers } from "./member-checks.ts";
import { abridged, inReadingOrder, isError, located } from "./problems.ts";
import { type LoadMode, type Proposal, proposeLoad } from "./proposals.ts";
import { admitNow } from "./review.ts";

export interface LoadOptions {
  /** Stores slips, and parameters that their agent's meta-data speaks against, with a warning. */
  readonly force?: boolean;
  /** For a load that is one step of a command. */
  readonly deadline?: Deadline;
}

export interface Loaded {
  readonly receipt: Receipt;
  /** The warnings that the edit brought in, each a whole line with its place in the source. */
  readonly warnings: readonly string[];
}

/** All or nothing. */
export async function loadSources(
  client: Client,
  mode: LoadMode,
  sources: readonly Source[],
  options: LoadOptions = {},
): Promise<Loaded> {
  return submit(client, proposeLoad(mode, sources), options);
}

export async function submit(client: Client, proposal: Proposal, options: LoadOptions = {}): Promise<Loaded> {
  const checker = new AgentChecker();
  let warnings: readonly Problem[] = [];
  const receipt = await client
    .edit(
      async (current) => {
        const { configuration, problems } = await examine(current, proposal, { ...options, checker });
        throwOnErrors(proposal, problems, " Nothing was changed.");
        const strangers = abridged(await checkMembers(client, configuration, current));
        const doubts = [...strangers, ...checkLiveProperties(current, configuration)];
        warnings = [...problems, ...doubts.map((problem) => located(problem, proposal.drafts))];
        return configuration;
      },
      options.deadline,
      isLenient(proposal, options),
    )
    .catch((error: unknown) => {
      throw error instanceof Withheld ? new Withheld(error.wish, error.changes, warnings) : error;
    });
  return { receipt: { ...receipt, warnings }, warnings: warnings.map(formatProblem) };
}

/** As `submit`, to the cluster or to a file. */
export async function submitTo(cib: CibAccess, proposal: Proposal, options: LoadOptions): Promise<Edited> {
  if (cib.client) {
    const { receipt } = await submit(cib.client, proposal, options);
    return { ...receipt, receipt };
  }
  let warnings: readonly Problem[] = [];
  const edited = await cib.edit(
    async (current) => {
      const { configuration, problems } = await examine(current, proposal, { ...options, checker: new AgentChecker() });
      throwOnErrors(proposal, problems, " Nothing was changed.");
      warnings = problems;
      return configuration;
    },
    isLenient(proposal, options),
  );
  return { ...edited, warnings };
}

function isLenient({ lenient = false }: Proposal, { force = false }: LoadOptions): boolean {
  return lenient || force;
}

/** Throws as `submit` would, and otherwise gives its warnings. */
export async function rehearse(current: Configuration, proposal: Proposal, options: LoadOptions): Promise<string[]> {
  return (await doubtsAbout(current, proposal, options)).map(formatProblem);
}

/** As `rehearse`, with the warnings as data. */
export async function doubtsAbout(
  current: Configuration,
  proposal: Proposal,
  options: LoadOptions,
): Promise<readonly Problem[]> {
  const { problems } = await examine(current, proposal, { ...options, checker: new AgentChecker() });
  throwOnErrors(proposal, problems);
  return problems;
}

/** For when there is no cluster to hold the rest against. */
export function throwOnSyntaxErrors(proposal: Pick<Proposal, "drafts">, consequence = ""): void {
  throwOnErrors(
    proposal,
    proposal.drafts.flatMap((draft) => draft.problems),
    consequence,
  );
}

/** The proposed configuration, with all of its errors and with the warnings that `current` does not have. */
async function examine(
  current: Configuration,
  proposal: Proposal,
  { force, checker }: LoadOptions & { readonly checker: AgentChecker },
): Promise<Resolved> {
  const { drafts, apply } = proposal;
  const lenient = isLenient(proposal, { force });
  const { configuration: wanted, problems: unresolved } = apply(current);
  const { configuration, problems: objections } = admitNow(current, wanted);
  // A group or a clone that could not get its members is not also reported as empty or missing.
  const incomplete = new Set(
    unresolved.flatMap(({ severity, subject }) => (severity === "error" && subject ? subject.id : [])),
  );
  const causes = new Set(unresolved.map(({ cause }) => cause));
  const invalid = validateChange(current, configuration, { lenient }).filter(
    ({ subject, cause }) => !causes.has(cause) && !(subject && incomplete.has(subject.word ?? subject.id)),
  );
  const refusedWords = new Set(invalid.filter(isError).map(({ subject }) => subject?.word));
  // A primitive whose template is missing has no agent to ask.
  const primitives = primitivesOf(configuration).filter(
    ({ primitive }) => primitive.agent.class !== "" && !refusedWords.has(agentName(primitive.agent)),
  );
  const disputed = (await checker.check(primitives, current)).map((problem): Problem =>
    force ? { ...problem, severity: "warning" } : problem,
  );
  // Only a valid pod can be lowered.
  const doubted = invalid.some(isError) ? [] : await checker.checkPods(configuration, current);
  const all = [...unresolved, ...objections, ...invalid, ...disputed, ...doubted].filter(
    (problem) => !followsFromSyntaxError(problem, drafts),
  );
  const found = abridged(all).map((problem) => located(problem, drafts));
  return { configuration, problems: inReadingOrder([...drafts.flatMap((draft) => draft.problems), ...found]) };
}

/** A resource whose statement could not be read is missed wherever it is named. */
function followsFromSyntaxError({ subject }: Problem, drafts: readonly Draft[]): boolean {
  const word = subject?.word;
  return word !== undefined && drafts.some((draft) => draft.mayDefine(word));
}

function throwOnErrors({ drafts }: Pick<Proposal, "drafts">, problems: readonly Problem[], consequence = ""): void {
  const errors = problems.filter(isError).length;
  if (errors === 0) return;
  const kind = drafts.some((draft) => draft.problems.some(isError)) ? "unreadable" : "invalid";
  throw new SystoleError(kind, `Found ${errors} ${errors === 1 ? "mistake" : "mistakes"}.${consequence}`, problems);
}
