// The commands that speak kubectl's language. Each loads what it needs on use, so that listing does not pay for YAML.
import type { Command } from "commander";
import { addCommand } from "./command.ts";
import type { ApplyOptions, DeleteOptions, ScaleOptions } from "./manifests-change.ts";
import type { DescribeOptions, GetOptions } from "./manifests-show.ts";

const NAMING = `The kinds are pv, pvc, pods, sts, sc and pdb, also under kubectl's longer names; "all" is pods and sts.
Write KIND[,KIND...] [NAME...], or KIND/NAME...`;

const NAMESPACE = { "-n, --namespace <name>": 'the namespace (default: "default")' };
const SCOPE = {
  ...NAMESPACE,
  "-A, --all-namespaces": "look in every namespace",
  "-l, --selector <labels>": "only what has these labels, such as app=db,tier!=cache",
};
const FILES = {
  "-f, --filename <path...>": 'a file, a directory of manifests, or "-" for standard input',
  "-R, --recursive": "read the directories within a directory too",
};

export function registerApply(program: Command): void {
  addCommand<ApplyOptions>(program, {
    usage: "apply",
    summary: "Create or update what Kubernetes manifests describe, all or nothing",
    details: "It returns once that is stored. If a namesake is still being deleted, it waits for that first.",
    options: { ...FILES, ...NAMESPACE },
    examples: ["systole apply -f db.yaml --wait", "helm template db ./chart | systole apply -n shop -f -"],
    run: async (context) => (await import("./manifests-change.ts")).apply(context),
  });
}

export function registerGet(program: Command): void {
  addCommand<GetOptions>(program, {
    usage: "get <kind> [names...]",
    summary: "List volumes, claims, pods, sets, classes or budgets",
    details: NAMING,
    options: {
      ...SCOPE,
      "-o, --output <format>": "json, yaml, wide or name",
      "--no-headers": "leave out the headings",
      "--show-labels": "add a column with the labels",
      "--ignore-not-found": "pass over a name that does not exist",
    },
    examples: ["systole get pv,pvc -A", "systole get pod db-0 -o yaml"],
    run: async (context, words) => (await import("./manifests-show.ts")).get(context, words),
  });
}

export function registerDescribe(program: Command): void {
  addCommand<DescribeOptions>(program, {
    usage: "describe <kind> [names...]",
    summary: "Show a volume, a claim, a pod or the like in full, with why it waits and what has happened to it",
    details: NAMING,
    options: SCOPE,
    examples: ["systole describe pvc data-db-0"],
    run: async (context, words) => (await import("./manifests-show.ts")).describe(context, words),
  });
}

export function registerDelete(program: Command): void {
  addCommand<DeleteOptions>(program, {
    usage: "delete [kind] [names...]",
    summary: "Delete volumes, claims, pods or the like, and wait until the clean-up is done",
    details: `${NAMING}\nA resource or a constraint is deleted with "systole configure delete".`,
    options: {
      ...FILES,
      ...SCOPE,
      "--all": "all of that kind in the namespace",
      "--ignore-not-found": "pass over what does not exist",
    },
    examples: ["systole delete pod db-0", "systole delete sts/db pvc/data-db-0", "systole delete -f db.yaml"],
    run: async (context, words) => (await import("./manifests-change.ts")).remove(context, words),
  });
}

export function registerScale(program: Command): void {
  addCommand<ScaleOptions>(program, {
    usage: "scale <kind> [names...]",
    summary: "Change how many pods a StatefulSet has",
    details: "It returns once that is stored; --wait sees it through.",
    options: { "--replicas <count>": "how many", ...NAMESPACE },
    examples: ["systole scale sts db --replicas=3 --wait"],
    run: async (context, words) => (await import("./manifests-change.ts")).scale(context, words),
  });
}
