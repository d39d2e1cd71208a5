// `systole configure`. Each command loads what it needs on use, so that showing does not pay for validating.
import type { Command } from "commander";
import { addCommand, refuseCommand } from "./command.ts";

const STATEMENTS = [
  {
    usage: "primitive <id> <agent> [words...]",
    summary: "Add a resource",
    details: "After the agent: [params] NAME=VALUE..., meta NAME=VALUE..., op ACTION NAME=VALUE...",
    example: "primitive web ocf:systole:process command='python3 -m http.server' op monitor interval=10s",
  },
  {
    usage: "group <id> <members...>",
    summary: "Run resources on one node, starting in this order and stopping in reverse",
    example: "group site volume address web",
  },
  {
    usage: "location <id> <resource> <words...>",
    summary: "Prefer or avoid nodes",
    details: "After the resource: SCORE: NODE, or rule SCORE: TEST [and|or TEST]... Quote '#uname' for the shell.",
    example: "location web-not-on-3 web -inf: node3",
  },
  {
    usage: "colocation <id> <words...>",
    aliases: ["collocation"],
    summary: "Keep a resource with another, or away from it",
    details: "After the id: SCORE: FOLLOWER LEADER",
    example: "colocation web-with-address inf: web address",
  },
  {
    usage: "order <id> <words...>",
    summary: "Start one resource before another",
    details: "After the id: [Mandatory:|Optional:] FIRST[:ACTION] THEN[:ACTION] [symmetrical=false]",
    example: "order db-first Mandatory: db web",
  },
  { usage: "property <settings...>", summary: "Set cluster properties", example: "property maintenance-mode=true" },
  {
    usage: "rsc_defaults <settings...>",
    summary: "Set the meta attributes that resources inherit",
    example: "rsc_defaults resource-stickiness=100",
  },
  {
    usage: "op_defaults <settings...>",
    summary: "Set the options that operations inherit",
    example: "op_defaults timeout=60s",
  },
  { usage: "node <words...>", summary: "Give a node attributes", example: "node node1 attributes rack=a" },
];

/** The rest of crmsh's `configure`. */
const UNSUPPORTED = `acl_target alert bundle cib cibstatus clone commit default-timeouts erase fencing_topology filter
  get_property graph master modgroup monitor ms ptest rename role rsc_template rsc_ticket rsctest save schema set tag
  template upgrade user xml`.split(/\s+/);

export function registerConfigure(program: Command): void {
  const configure = addCommand(program, {
    usage: "configure",
    summary: "Show and change the configuration, in crmsh's language",
    details: "A change is checked whole and stored atomically. With --force, an agent's objections are only warnings.",
    examples: ["systole configure load update cluster.crm", "systole configure show"],
  });
  for (const { example, ...spec } of STATEMENTS) {
    const [keyword = ""] = spec.usage.split(" ");
    addCommand(configure, {
      ...spec,
      examples: [`systole configure ${example}`],
      run: async (context, words) => (await import("./configure-change.ts")).add(context, [keyword, ...words]),
    });
  }
  registerReading(configure);
  registerChanging(configure);
  for (const name of UNSUPPORTED) refuseCommand(configure, name);
}

function registerReading(configure: Command): void {
  addCommand(configure, {
    usage: "show [ids...]",
    summary: 'Print the configuration or some of its objects, as crm text or, after "json", as JSON',
    examples: ["systole configure show", "systole configure show json web"],
    run: async (context, words) => (await import("./configure-show.ts")).show(context, words),
  });
  addCommand(configure, {
    usage: "versions [number]",
    summary: "List the kept versions of the configuration, or print one",
    examples: ["systole configure versions", "systole configure versions 12 | systole configure load replace -"],
    run: async (context, [number]) => (await import("./configure-show.ts")).versions(context, number),
  });
  addCommand(configure, {
    usage: "verify [file]",
    summary: "Check the configuration, or what loading a file would make of it",
    details: "Where there is no cluster, the file is checked alone.",
    examples: ["systole configure verify", "systole configure verify cluster.crm"],
    run: async (context, [file]) => (await import("./configure-change.ts")).verify(context, file),
  });
}

function registerChanging(configure: Command): void {
  addCommand(configure, {
    usage: "load <update|replace> <file>",
    summary: "Load crm text or JSON, all or nothing",
    details: `update replaces the objects that the file names, and merges its properties and defaults.
replace also deletes whatever the file does not name. "-" is standard input.`,
    examples: ["systole configure load update cluster.crm --wait"],
    run: async (context, [mode = "", file = ""]) => (await import("./configure-change.ts")).load(context, mode, file),
  });
  addCommand(configure, {
    usage: "edit [ids...]",
    summary: "Change the configuration, or some of its objects, in $EDITOR",
    details: "What others change meanwhile is kept. After a mistake nothing is stored, and your text is kept.",
    examples: ["systole configure edit web"],
    run: async (context, ids) => (await import("./configure-edit.ts")).edit(context, ids),
  });
  addCommand(configure, {
    usage: "delete <ids...>",
    aliases: ["del", "rm"],
    summary: "Delete objects, and wait until their resources are stopped everywhere",
    details: "Constraints that name a deleted resource go with it. The members of a deleted group stay.",
    examples: ["systole configure delete web"],
    run: async (context, ids) => (await import("./configure-delete.ts")).remove(context, ids),
  });
}
