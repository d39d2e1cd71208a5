// `systole configure`. Each command loads what it needs on use, so that showing does not pay for validating.
import type { Command } from "commander";
import { addCommand, refuseCommand } from "./command.ts";

const STATEMENTS = [
  {
    usage: "primitive <id> <agent> [words...]",
    summary: "Add a resource",
    details:
      "After the agent: [params] NAME=VALUE..., meta NAME=VALUE..., utilization NAME=NUMBER...,\nop ACTION NAME=VALUE... In place of the agent, @TEMPLATE names a template.",
    example: "primitive web ocf:systole:process command='python3 -m http.server' op monitor interval=10s",
  },
  {
    usage: "monitor <resource> <interval>",
    summary: "Add a monitor to a primitive",
    details: "The resource may be ID:ROLE, and the interval INTERVAL:TIMEOUT.",
    example: "monitor db:Promoted 10s:30s",
  },
  {
    usage: "group <id> <members...>",
    summary: "Run resources on one node, starting in this order and stopping in reverse",
    example: "group site volume address web",
  },
  {
    usage: "clone <id> <resource> [words...]",
    summary: "Run a primitive or a group on several nodes at once",
    details: "After the resource: meta NAME=VALUE..., such as clone-max=2 or promotable=true",
    example: "clone db-clone db meta promotable=true notify=true",
  },
  {
    usage: "ms <id> <resource> [words...]",
    aliases: ["master"],
    summary: "Add a clone with promotable=true",
    example: "ms db-clone db meta clone-max=2",
  },
  {
    usage: "rsc_template <id> <agent> [words...]",
    summary: "Add a template, which primitives name as @ID",
    example: "rsc_template worker ocf:systole:dummy op monitor interval=10s",
  },
  {
    usage: "tag <id> <members...>",
    summary: "Give several resources one name, for constraints and commands",
    example: "tag frontend web address",
  },
  {
    usage: "location <id> <resource> <words...>",
    summary: "Prefer or avoid nodes",
    details:
      "After the resource: SCORE: NODE, or rule SCORE: TEST [and|or TEST]... Quote '#uname' for the shell.\nThe resource may be /PATTERN/ or { A B }, and be followed by role=ROLE or resource-discovery=WHEN.",
    example: "location web-not-on-3 web -inf: node3",
  },
  {
    usage: "colocation <id> <words...>",
    aliases: ["collocation"],
    summary: "Keep a resource with another, or away from it",
    details: "After the id: SCORE: FOLLOWER[:ROLE] LEADER[:ROLE] [node-attribute=NAME], or SCORE: and resource sets",
    example: "colocation web-with-address inf: web address",
  },
  {
    usage: "order <id> <words...>",
    summary: "Start one resource before another",
    details:
      "After the id: [Mandatory:|Optional:|Serialize:] FIRST[:ACTION] THEN[:ACTION]... [symmetrical=false]\nAll of '(' A B ')' start side by side; of '[' A B ']', one is enough.",
    example: "order db-first Mandatory: db web",
  },
  {
    usage: "rsc_ticket <id> <words...>",
    summary: "Run resources only while this cluster holds a ticket",
    details: "After the id: TICKET: RESOURCE[:ROLE]... [loss-policy=stop|demote|fence|freeze]",
    example: "rsc_ticket db-at-site site-a: db loss-policy=stop",
  },
  {
    usage: "fencing_topology <words...>",
    summary: "Say which fence devices to try for a node, level by level",
    details: "NODE:, pattern:REGEX or attr:NAME=VALUE, and then its levels. A level is DEVICE[,DEVICE]...",
    example: "fencing_topology node1: bmc-1 feed-a,feed-b node2: bmc-2 feed-a,feed-b",
  },
  {
    usage: "window <id> <drain|maintenance> <settings...>",
    summary: "Drain a node, or put a node or a resource in maintenance, on a schedule",
    details:
      "The settings: node=NODE or resource=ID, cron=EXPRESSION, duration=DURATION, time-zone=ZONE (UTC unless given),\nand the options of a drain, such as timeout=30min. If its time has come, it opens at once.",
    example: "window patch-node2 drain node=node2 cron='0 3 * * sun' time-zone=Europe/Berlin duration=2h",
  },
  {
    usage: "alert <id> <path> [words...]",
    summary: "Have a program or a webhook told of events",
    details:
      "After the path: attributes NAME=VALUE..., meta timeout=DURATION timestamp-format=FORMAT,\nselect [nodes] [fencing] [resources] [attributes { NAME... }], and to RECIPIENT for each recipient.\nWith the word webhook for a path, troubles are posted to each recipient, a URL: alert ops webhook to https://HOST/PATH.",
    example: "alert pager /usr/local/bin/page select nodes fencing to ops@example.com",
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
  {
    usage: "node <words...>",
    summary: "Give a node attributes, capacity and labels",
    example: "node node1 attributes rack=a utilization cpu=8",
  },
  {
    usage: "storage_class <name> [words...]",
    summary: "Add a class of volumes",
    details:
      "After the name: provisioner=systole/directory|systole/rbd, binding=Immediate|WaitForFirstConsumer,\nreclaim=Delete|Retain, default=true, and last params NAME=VALUE...",
    example: "storage_class fast binding=WaitForFirstConsumer",
  },
  {
    usage: "volume <name> <words...>",
    summary: "Add a volume that a claim can be bound to",
    details:
      "After the name: local=PATH, shared=PATH, block=DEVICE or rbd=POOL/IMAGE, and size=SIZE. Then any of\nnode=NODE, class=CLASS, access=MODE, fstype=TYPE, claim=CLAIM, and last labels KEY=VALUE...",
    example: "volume disk-1 local=/srv/disk-1 size=30Gi node=node1",
  },
  {
    usage: "claim <name> <words...>",
    summary: 'Ask for a volume, which resources then use through "meta claims=NAME"',
    details:
      "After the name: size=SIZE, and any of class=CLASS, access=MODE, selector=LABELS, volume=NAME, mount-point=PATH",
    example: "claim data size=10Gi mount-point=/srv/data",
  },
  {
    usage: "xml <element...>",
    summary: "Add an object as CIB XML, for what the other statements cannot spell",
    example: `xml '<rsc_order id="db-first" first="db-clone" then="web" require-all="false"/>'`,
  },
];

/** The rest of crmsh's `configure`. */
const UNSUPPORTED = `acl_group acl_target assist bundle cib cibstatus default-timeouts graph history role rsctest schema
  template upgrade user`.split(/\s+/);

export function registerConfigure(program: Command): void {
  const configure = addCommand(program, {
    usage: "configure",
    summary: "Show and change the configuration, in crmsh's language",
    hasDryRun: true,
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
  registerAmending(configure);
  registerGathering(configure);
  registerKeeping(configure);
  for (const name of UNSUPPORTED) refuseCommand(configure, name);
  for (const name of ["pod", "statefulset", "budget"]) refuseCommand(configure, name, 'Use "systole apply -f FILE".');
}

function registerReading(configure: Command): void {
  addCommand<{ status?: boolean }>(configure, {
    usage: "show [ids...]",
    options: { "--status": 'after "xml", add the status, for "systole simulate --xml-file" or crm_simulate' },
    summary: 'Print the configuration or some of its objects, as crm text or, after "xml" or "json", as that',
    details: `Besides ids: globs, type:KIND, tag:ID, related:ID, related:AGENT and, in a shell, changed. After "and",
a word narrows the choice. obscure:GLOB hides the values of those names.`,
    examples: ["systole configure show", "systole configure show json web", "systole configure show related:db"],
    run: async (context, words) => (await import("./configure-show.ts")).show(context, words),
  });
  addCommand(configure, {
    usage: "save <file...>",
    summary: 'Write what "show" prints to a file',
    details: 'The words before the file are those of "show". "-" is standard output.',
    examples: ["systole configure save cluster.crm", "systole configure save xml type:primitive primitives.xml"],
    run: async (context, words) => (await import("./configure-show.ts")).save(context, words),
  });
  addCommand<{ true?: boolean }>(configure, {
    usage: "get_property [names...]",
    aliases: ["get-property"],
    summary: "Print a cluster property or its default; without a name, list the names",
    options: { "-t, --true": "print true or false" },
    examples: ["systole configure get_property -t maintenance-mode"],
    run: async (context, names) => (await import("./configure-query.ts")).getProperty(context, names),
  });
  addCommand(configure, {
    usage: "versions [number]",
    summary: "List the kept versions of the configuration, or print one",
    examples: ["systole configure versions", "systole configure versions 12"],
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
    usage: "load <update|replace|push> <file...>",
    summary: "Load crm text, CIB XML or JSON, all or nothing",
    details: `update replaces the objects that the file names, and merges its properties and defaults.
replace, or push, also deletes whatever the file does not name. "-" is standard input.`,
    examples: ["systole configure load update cluster.crm --wait"],
    run: async (context, words) => (await import("./configure-change.ts")).load(context, words),
  });
  addCommand(configure, {
    usage: "edit [ids...]",
    summary: "Change the configuration, or some of its objects, in $EDITOR",
    details: `It takes the words of "show". What others change meanwhile is kept.
After a mistake nothing is stored, and your text is kept.`,
    examples: ["systole configure edit web"],
    run: async (context, ids) => (await import("./configure-edit.ts")).edit(context, ids),
  });
  addCommand(configure, {
    usage: "filter <program> [ids...]",
    summary: 'As "edit", but through a shell command, which gets one statement to a line',
    examples: [`systole configure filter "sed s/interval=10s/interval=30s/" type:primitive`],
    run: async (context, words) => (await import("./configure-edit.ts")).filter(context, words),
  });
  addCommand(configure, {
    usage: "delete <ids...>",
    aliases: ["del", "rm"],
    summary: "Delete objects, and wait until their resources are stopped everywhere",
    details:
      "Constraints and fencing levels go with the resources that they name. What a deleted group or clone held stays.\nA volume or a claim that shares its name with something else is volume/NAME or claim/NAME.",
    examples: ["systole configure delete web"],
    run: async (context, ids) => (await import("./configure-delete.ts")).remove(context, ids),
  });
}

function registerAmending(configure: Command): void {
  addCommand(configure, {
    usage: "set <path> <value>",
    summary: "Change a value that is configured: ID.NAME, or ID.OPERATION[.INTERVAL].NAME",
    examples: ["systole configure set address.ip 10.0.0.5", "systole configure set db.monitor.10s.timeout 1m"],
    run: async (context, words) => (await import("./configure-amend.ts")).set(context, words),
  });
  addCommand(configure, {
    usage: "modgroup <group> <add|remove> <member> [before|after] [member]",
    summary: "Put a primitive into a group, or take it out",
    examples: ["systole configure modgroup site add cache before web"],
    run: async (context, words) => (await import("./configure-amend.ts")).modgroup(context, words),
  });
  addCommand(configure, {
    usage: "rename <id> <name>",
    summary: "Give an object another id, wherever it is named",
    details: "A primitive must be stopped.",
    examples: ["systole configure rename web shop"],
    run: async (context, words) => (await import("./configure-amend.ts")).rename(context, words),
  });
  addCommand(configure, {
    usage: "erase [what]",
    summary: 'Delete all but the nodes\' attributes, volumes, claims and pods; after "nodes", those attributes only',
    details: "It is refused while a resource that would go is running, unless --force is given.",
    examples: ["systole configure erase"],
    run: async (context, words) => (await import("./configure-amend.ts")).erase(context, words),
  });
}

/** For a shell or a script, in which changes are gathered. */
function registerGathering(configure: Command): void {
  addCommand(configure, {
    usage: "commit [force|replace...]",
    summary: "In a shell or a script, store the pending changes as one",
    details: 'After "force", an agent\'s objections are only warnings.',
    examples: ["printf 'delete old\\nrename new old\\ncommit\\n' | systole configure"],
    run: async (context, words) => (await import("./configure-change.ts")).commit(context, words),
  });
  addCommand(configure, {
    usage: "refresh",
    aliases: ["reset"],
    summary: "In a shell or a script, drop the pending changes",
    examples: ["printf 'erase\\nshow\\nrefresh\\n' | systole configure"],
    run: ({ options }) => options.pending?.discard(),
  });
  addCommand(configure, {
    usage: "ptest [details...]",
    aliases: ["simulate"],
    summary: "Show what the cluster would do, with the pending changes",
    examples: ["printf 'set web.command nginx\\nptest\\nrefresh\\n' | systole configure"],
    run: async (context, words) => (await import("./configure-query.ts")).ptest(context, words),
  });
}

function registerKeeping(configure: Command): void {
  addCommand(configure, {
    usage: "rollback <version>",
    summary: "Bring back a kept version of the configuration, as a new version",
    details: '"systole configure versions" lists them. Whatever that version lacks is deleted, as by "load replace".',
    examples: ["systole configure rollback 12 --wait"],
    run: async (context, [number = ""]) => (await import("./configure-change.ts")).rollback(context, number),
  });
  addCommand<{ list?: boolean }>(configure, {
    usage: "backup [file]",
    summary: "Save the configuration, passwords included, in a file that only you can read",
    details: `Without a file it goes into backups/ in the cluster's directory. "-" is standard output.
Every node also takes backups by itself: see the properties backup-schedule and backup-limit.`,
    options: { "--list": "show the backups that the directory holds, and take none" },
    examples: ["systole configure backup before-upgrade.json", "systole configure backup --list"],
    run: async (context, [file]) => (await import("./configure-backup.ts")).backup(context, file),
  });
  addCommand(configure, {
    usage: "restore <file>",
    summary: "Make a backup the whole configuration, all or nothing",
    details: 'The backup may be of another cluster. "-" is standard input.',
    examples: ["systole configure restore before-upgrade.json --wait"],
    run: async (context, [file = ""]) => (await import("./configure-change.ts")).restore(context, file),
  });
}
