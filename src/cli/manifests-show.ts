// `get` and `describe`.
import { isNamespaced, typeNameOf } from "../client/kinds.ts";
import { readSelection, select, type Entry, type Scope, type Selection } from "../client/selection.ts";
import { takeStock, type Stock } from "../client/stock.ts";
import { chooseWord } from "./command.ts";
import type { Context } from "./context.ts";
import { tablesOf } from "./get-view.ts";

const FORMATS = ["json", "yaml", "wide", "name"] as const;
const ADVICE = 'For the nodes and the resources, run "systole status".';

export type DescribeOptions = Scope;

export interface GetOptions extends Scope {
  readonly output?: string;
  readonly headers: boolean;
  readonly showLabels?: boolean;
  readonly ignoreNotFound?: boolean;
}

export async function get(context: Context<GetOptions>, words: readonly string[]): Promise<void> {
  const { options, output } = context;
  const chosen = options.output === undefined ? undefined : chooseWord(options.output, FORMATS);
  const format = options.json ? "json" : chosen;
  const selection = readSelection(words, options, ADVICE);
  const stock = await look(context);
  const entries = select(stock.inventory, selection, options.ignoreNotFound);
  if (format === "json" || format === "yaml") {
    const items = await manifestsOf(stock, entries);
    const isSingle = selection.type === "named" && selection.references.length === 1;
    const document = (isSingle ? items[0] : undefined) ?? { apiVersion: "v1", kind: "List", items };
    if (format === "json") output.json(document);
    else output.document((await import("../formats/kubernetes/print.ts")).printYaml(document));
  } else if (format === "name") {
    output.say(...entries.map(({ section, item }) => `${typeNameOf(section)}/${item.name}`));
  } else {
    output.result(undefined, tablesOf(stock, entries, { ...options, wide: format === "wide" }));
    if (entries.length === 0 && !options.ignoreNotFound) output.note(nothingFound(stock, selection));
  }
}

export async function describe(context: Context<DescribeOptions>, words: readonly string[]): Promise<void> {
  const { options, output } = context;
  const selection = readSelection(words, options, ADVICE);
  const [{ describeAll }, { descriptionLines }] = await Promise.all([
    import("../client/descriptions.ts"),
    import("./describe-view.ts"),
  ]);
  const stock = await look(context);
  const entries = select(stock.inventory, selection);
  const descriptions = await describeAll(await context.client(), stock, entries);
  const objects = options.json ? await manifestsOf(stock, entries) : [];
  output.result(
    {
      descriptions: descriptions.map(({ explanations, events }, at) => ({ object: objects[at], explanations, events })),
    },
    descriptions.flatMap((one, index) => [...(index > 0 ? ["", ""] : []), ...descriptionLines(stock, one)]),
  );
  if (entries.length === 0 && !options.json) output.note(nothingFound(stock, selection));
}

async function look(context: Context): Promise<Stock> {
  await context.settleIfAsked();
  const stock = await takeStock(await context.client());
  if (!stock.overview.quorum) context.output.warn("The cluster has no quorum, so this is only the last known state.");
  return stock;
}

async function manifestsOf(stock: Stock, entries: readonly Entry[]): Promise<object[]> {
  const { manifestOf } = await import("../formats/kubernetes/print.ts");
  return entries.map(({ section, item }) => manifestOf(section, item, stock));
}

function nothingFound({ inventory }: Stock, selection: Selection): string {
  if (selection.type === "named" || selection.namespace === undefined || !selection.sections.some(isNamespaced)) {
    return "No resources found.";
  }
  const isElsewhere = select(inventory, { ...selection, namespace: undefined }).length > 0;
  return `No resources found in ${selection.namespace} namespace.${isElsewhere ? " With -A there are some." : ""}`;
}
