// From what the operator wrote to one atomic edit: read, merge, validate whole, ask the agents, store.
import type { Configuration } from "../cib/configuration.ts";
import { mergeUpdate } from "../cib/edits.ts";
import { formatProblem, type Problem } from "../cib/problem.ts";
import { agentName, emptyConfiguration, objectIds, primitivesOf } from "../cib/resources.ts";
import { validate } from "../cib/validate.ts";
import { assemble } from "../formats/crm/assemble.ts";
import type { CrmDraft } from "../formats/crm/read.ts";
import { revise } from "../formats/crm/revise.ts";
import { isOptions, type Statement, statementsOf } from "../formats/crm/statement.ts";
import type { Draft, Resolved } from "../formats/draft.ts";
import { readSource } from "../formats/read.ts";
import { openingOf, type Source } from "../formats/source.ts";
import { AgentChecker } from "./agent-checks.ts";
import type { Client, Receipt } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { checkMembers } from "./member-checks.ts";

const MAX_PROBLEMS_SHOWN = 120;

export type LoadMode = "update" | "replace";

export interface LoadOptions {
  /** Stores parameters that their agent's meta-data speaks against, with a warning. */
  readonly force?: boolean;
}

export interface Loaded {
  readonly receipt: Receipt;
  /** The warnings that the edit brought in, each a whole line with its place in the source. */
  readonly warnings: readonly string[];
}

/** What was read, and what it would make of a configuration. */
export interface Proposal {
  readonly drafts: readonly Draft[];
  readonly apply: (current: Configuration) => Resolved;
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

export function proposeLoad(mode: LoadMode, sources: readonly Source[]): Proposal {
  const drafts = sources.map(readSource);
  if (mode === "update") return { drafts, apply: (current) => merge(current, drafts) };
  // A pipe whose writer failed looks just like this, and would stop every resource.
  if (sources.some((source) => openingOf(source) === undefined)) {
    throw new SystoleError("unreadable", "The input is empty, and would delete everything. Nothing was changed.");
  }
  return { drafts, apply: (current) => replace(current, drafts) };
}

/** A file written for real machines knows nothing of a local cluster's fence device, and failover needs one. */
function replace(current: Configuration, drafts: readonly Draft[]): Resolved {
  const alone = merge(emptyConfiguration(), drafts);
  if (primitivesOf(alone.configuration).some(({ primitive }) => primitive.agent.class === "stonith")) return alone;
  const taken = new Set(objectIds(alone.configuration));
  const kept = primitivesOf(current)
    .map(({ primitive }) => primitive)
    .filter(({ id, agent }) => agentName(agent) === "stonith:fence_local" && !taken.has(id));
  if (kept.length === 0) return alone;

  const { configuration, problems } = merge({ ...emptyConfiguration(), resources: kept }, drafts);
  const notes = kept.map(({ id }): Problem => ({
    severity: "warning",
    cause: `The fence device ${id} is kept, as the input has none.`,
    remedy: `To remove it: systole configure delete ${id}`,
  }));
  return { configuration, problems: [...problems, ...notes] };
}

/** Unlike a load, it replaces nothing but options. */
export function proposeAddition(draft: CrmDraft): Proposal {
  const apply = (current: Configuration): Resolved => {
    for (const { kind, id } of draft.statements.filter((statement) => !isOptions(statement))) {
      const taken = kind === "node" ? current.nodes.map(({ name }) => name) : objectIds(current);
      if (!taken.includes(id)) continue;
      const remedy = `Change it with "systole configure edit ${id}", or choose another name.`;
      throw new SystoleError("exists", `${JSON.stringify(id)} already exists. ${remedy}`);
    }
    return merge(current, [draft]);
  };
  return { drafts: [draft], apply };
}

/** `draft` is what an editor made of the statements `shown`. */
export function proposeRevision(shown: readonly Statement[], draft: CrmDraft): Proposal {
  const apply = (current: Configuration): Resolved => {
    const { statements, clashes } = revise(statementsOf(current), { shown, edited: draft.statements });
    if (clashes.length > 0) {
      throw new SystoleError("failed", "The edit clashes with another. Nothing was changed.", clashes);
    }
    const { configuration, problems } = assemble(statements, emptyConfiguration());
    return { configuration, problems: [...draft.repeats, ...problems] };
  };
  return { drafts: [draft], apply };
}

function merge(base: Configuration, drafts: readonly Draft[]): Resolved {
  let configuration = base;
  const problems = drafts.flatMap((draft) => {
    const update = draft.resolve(configuration);
    configuration = mergeUpdate(configuration, update.configuration);
    return update.problems;
  });
  return { configuration, problems };
}

export async function submit(client: Client, proposal: Proposal, options: LoadOptions = {}): Promise<Loaded> {
  const checker = new AgentChecker();
  let warnings: readonly Problem[] = [];
  const receipt = await client.edit(async (current) => {
    const { configuration, problems } = await examine(current, proposal, { ...options, checker });
    throwOnErrors(proposal, problems, " Nothing was changed.");
    const strangers = abridged(await checkMembers(client, configuration, current));
    warnings = [...problems, ...strangers.map((problem) => located(problem, proposal.drafts))];
    return configuration;
  });
  return { receipt: { ...receipt, warnings }, warnings: warnings.map(formatProblem) };
}

/** Throws as `submit` would, and otherwise gives its warnings. */
export async function rehearse(current: Configuration, proposal: Proposal, options: LoadOptions): Promise<string[]> {
  const { problems } = await examine(current, proposal, { ...options, checker: new AgentChecker() });
  throwOnErrors(proposal, problems);
  return problems.map(formatProblem);
}

/** For when there is no cluster to hold the rest against. */
export function throwOnSyntaxErrors(proposal: Proposal): void {
  throwOnErrors(
    proposal,
    proposal.drafts.flatMap((draft) => draft.problems),
  );
}

/** The proposed configuration, with all of its errors and with the warnings that `current` does not have. */
async function examine(
  current: Configuration,
  { drafts, apply }: Proposal,
  { force, checker }: LoadOptions & { readonly checker: AgentChecker },
): Promise<Resolved> {
  const { configuration, problems: unresolved } = apply(current);
  // A group that could not get its members is not also reported as empty.
  const incomplete = new Set(unresolved.map(({ subject }) => subject?.id));
  const invalid = withoutOldWarnings(validate(configuration), current).filter(
    ({ subject }) => subject === undefined || subject.word !== undefined || !incomplete.has(subject.id),
  );
  const refusedWords = new Set(invalid.filter(isError).map(({ subject }) => subject?.word));
  const primitives = primitivesOf(configuration).filter(
    ({ primitive }) => !refusedWords.has(agentName(primitive.agent)),
  );
  const disputed = (await checker.check(primitives, current)).map((problem): Problem =>
    force ? { ...problem, severity: "warning" } : problem,
  );
  const all = [...unresolved, ...invalid, ...disputed].filter((problem) => !followsFromSyntaxError(problem, drafts));
  const found = abridged(all).map((problem) => located(problem, drafts));
  return { configuration, problems: inReadingOrder([...drafts.flatMap((draft) => draft.problems), ...found]) };
}

function withoutOldWarnings(problems: readonly Problem[], current: Configuration): readonly Problem[] {
  if (problems.every(isError)) return problems;
  const old = new Set(validate(current).map(formatProblem));
  return problems.filter((problem) => isError(problem) || !old.has(formatProblem(problem)));
}

/** A resource whose statement could not be read is missed wherever it is named. */
function followsFromSyntaxError({ subject }: Problem, drafts: readonly Draft[]): boolean {
  const word = subject?.word;
  return word !== undefined && drafts.some((draft) => draft.mayDefine(word));
}

/** Errors come before warnings, so that none of the latter can crowd out the last of the former. */
function abridged(problems: readonly Problem[]): readonly Problem[] {
  const omitted = problems.length - MAX_PROBLEMS_SHOWN;
  if (omitted <= 0) return problems;
  const shown = problems.toSorted((left, right) => Number(isError(right)) - Number(isError(left)));
  return [...shown.slice(0, MAX_PROBLEMS_SHOWN), { severity: "warning", cause: `${omitted} more are not shown.` }];
}

/** Where several sources define an object, the last one counts. */
function located(problem: Problem, drafts: readonly Draft[]): Problem {
  const { subject } = problem;
  const at = problem.at ?? (subject && drafts.map((draft) => draft.locate(subject)).findLast(Boolean));
  return at ? { ...problem, at } : problem;
}

function inReadingOrder(problems: readonly Problem[]): Problem[] {
  const distinct = new Map(problems.map((problem) => [formatProblem(problem), problem]));
  return [...distinct.values()].sort(({ at: left }, { at: right }) => {
    if (!left || !right) return Number(!left) - Number(!right);
    return left.file.localeCompare(right.file) || left.line - right.line || left.column - right.column;
  });
}

function throwOnErrors({ drafts }: Proposal, problems: readonly Problem[], consequence = ""): void {
  const errors = problems.filter(isError).length;
  if (errors === 0) return;
  const kind = drafts.some((draft) => draft.problems.some(isError)) ? "unreadable" : "invalid";
  throw new SystoleError(kind, `Found ${errors} ${errors === 1 ? "mistake" : "mistakes"}.${consequence}`, problems);
}

function isError({ severity }: Problem): boolean {
  return severity === "error";
}
