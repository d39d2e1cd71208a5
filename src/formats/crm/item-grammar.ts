// The options and lists of the inventory's statements. Parser and printer read the same table.
import { HOSTNAME_LABEL, keyOf, readKey } from "../../cib/inventory/names.ts";
import type { Section } from "../../cib/inventory/schema.ts";
import type { NodeTerms } from "../../cib/inventory/selector-schema.ts";
import type { AccessMode, VolumeSource } from "../../cib/inventory/storage-schema.ts";
import { parseBoolean } from "../../cib/values.ts";
import { type Fields, isFields } from "../item-json.ts";
import { readSelector, readTerms, spellSelector, spellTerms } from "./selectors.ts";

/** One `name=value`. Its fields are flat: a volume's `source.path` is one name. */
export interface Option {
  readonly name: string;
  /** What a value is like, for one who gave another. */
  readonly takes: string;
  /** The fields that the value stands for. Undefined if it is no valid value. */
  readonly read: (text: string) => Fields | undefined;
  /** An attempt: the printer uses it only if it reads back the same. */
  readonly spell: (fields: Fields) => string | undefined;
  /** The kinds of source that it goes with, if not all. */
  readonly sources?: readonly VolumeSource["type"][];
}

export interface Grammar {
  readonly options: readonly Option[];
  /** What the cluster sets. It is printed so that bindings last through a printout. */
  readonly state: readonly Option[];
  /** Lists of `name=value`: the field of each keyword. */
  readonly lists: ReadonlyMap<string, string>;
  /** What need not be written. */
  readonly usual: Fields;
  /** For each field that must be written, how. */
  readonly required: Readonly<Record<string, string>>;
}

interface Codec<Value> {
  readonly takes: string;
  readonly read: (text: string) => Value | undefined;
  readonly spell: (value: Value) => string | undefined;
}

function option<Value>(name: string, field: string, { takes, read, spell }: Codec<Value>): Option {
  return {
    name,
    takes,
    read: (text) => {
      const value = read(text);
      return value === undefined ? undefined : { [field]: value };
    },
    spell: (fields) => (fields[field] === undefined ? undefined : spell(fields[field] as Value)),
  };
}

/** The model has these as true or not at all. */
function flag(name: string, field = name): Option {
  return {
    name,
    takes: "true or false",
    read: (text) => (parseBoolean(text) === undefined ? undefined : { [field]: parseBoolean(text) ? true : undefined }),
    spell: (fields) => (fields[field] ? "true" : undefined),
  };
}

function choice(...words: string[]): Codec<string> {
  const read = (text: string): string | undefined => words.find((word) => word.toLowerCase() === text.toLowerCase());
  return { takes: words.join(" or "), read, spell: (word) => word };
}

const TEXT: Codec<string> = { takes: "text", read: (text) => text, spell: (text) => text };

const WORDS: Codec<string[]> = {
  takes: "words with commas between them",
  read: (text) => (text === "" ? [] : text.split(",").map((word) => word.trim())),
  spell: (words) => words.join(","),
};

const TIME: Codec<number> = {
  takes: "a time such as 2030-01-31T12:00:00Z",
  read: (text) => (/^\d{4}-.*Z$/.test(text) && !Number.isNaN(Date.parse(text)) ? Date.parse(text) : undefined),
  spell: (time) => new Date(time).toJSON(),
};

const MODES = Object.entries<AccessMode>({
  RWO: "ReadWriteOnce",
  RWOP: "ReadWriteOncePod",
  RWX: "ReadWriteMany",
  ROX: "ReadOnlyMany",
});

const ACCESS: Codec<string[]> = {
  takes: `one or more of ${MODES.map(([short, long]) => `${long} (${short})`).join(", ")}`,
  read: (text) => {
    const words = text.split(",").map((word) => word.trim().toLowerCase());
    const modes = words.flatMap(
      (word) => MODES.find((names) => names.some((name) => name.toLowerCase() === word))?.[1] ?? [],
    );
    return modes.length === words.length ? modes : undefined;
  },
  spell: WORDS.spell,
};

const SELECTOR = { takes: 'a selector such as "disk=ssd,zone in (a,b)"', read: readSelector, spell: spellSelector };

const HOSTS: Codec<NodeTerms> = {
  takes: "the names of nodes, with commas between them",
  read: (text) =>
    /^[\w.-]+(?:,[\w.-]+)*$/.test(text)
      ? [[{ key: HOSTNAME_LABEL, operator: "In", values: text.split(",") }]]
      : undefined,
  spell: ([term]) => term?.[0]?.values.join(","),
};

function placeOptions(field: string): Option[] {
  return [
    option("node", field, HOSTS),
    option("node-labels", field, { ...SELECTOR, read: readTerms, spell: spellTerms }),
  ];
}

function pathOption(type: "local" | "shared" | "block"): Option {
  const path = option(type, "source.path", TEXT);
  return { ...path, read: (text) => ({ "source.type": type, ...path.read(text) }) };
}

const RBD: Option = {
  name: "rbd",
  takes: "IMAGE or POOL/IMAGE",
  read: (text) => {
    const [, pool = "rbd", image] = /^(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
    return image === undefined ? undefined : { "source.type": "rbd", "source.pool": pool, "source.image": image };
  },
  spell: (fields) => [fields["source.pool"], fields["source.image"]].join("/"),
};

const CLAIM: Option = {
  name: "claim",
  takes: "NAME or NAMESPACE/NAME",
  read: (text) => ({ "claimRef.namespace": readKey(text).namespace, "claimRef.name": readKey(text).name }),
  spell: ({ "claimRef.namespace": namespace, "claimRef.name": name }) =>
    typeof name === "string" ? keyOf({ namespace: String(namespace), name }) : undefined,
};

const CLASS = option("class", "storageClass", TEXT);
const USE = [option("access", "accessModes", ACCESS), option("mode", "volumeMode", choice("Filesystem", "Block"))];
const USUAL_USE = { accessModes: ["ReadWriteOnce"], volumeMode: "Filesystem" };
const KEEPING = [
  option("reclaim", "reclaimPolicy", choice("Retain", "Delete")),
  option("mount-options", "mountOptions", WORDS),
];
const SIZE = "its size, such as size=10Gi";

function grammar(own: Partial<Omit<Grammar, "lists">>, lists: Readonly<Record<string, string>> = {}): Grammar {
  const { options = [], state = [], usual = {}, required = {} } = own;
  return {
    options,
    state: [option("uid", "uid", TEXT), option("created", "createdAt", TIME), ...state, flag("deleting")],
    lists: new Map(Object.entries({ ...lists, labels: "labels", annotations: "annotations" })),
    usual,
    required,
  };
}

export const GRAMMARS: Readonly<Record<Section, Grammar>> = {
  classes: grammar(
    {
      options: [
        option("provisioner", "provisioner", TEXT),
        option("binding", "bindingMode", choice("Immediate", "WaitForFirstConsumer")),
        ...KEEPING,
        ...placeOptions("allowedNodes"),
        flag("default", "isDefault"),
      ],
      usual: {
        provisioner: "kubernetes.io/no-provisioner",
        bindingMode: "Immediate",
        reclaimPolicy: "Delete",
        mountOptions: [],
      },
    },
    { params: "parameters" },
  ),
  volumes: grammar(
    {
      options: [
        ...(["local", "shared", "block"] as const).map(pathOption),
        RBD,
        option("size", "capacity", TEXT),
        CLASS,
        ...USE,
        { ...option("fstype", "source.fsType", TEXT), sources: ["block", "rbd"] },
        { ...flag("create", "source.create"), sources: ["local", "shared"] },
        ...KEEPING,
        ...placeOptions("nodeAffinity"),
        CLAIM,
      ],
      state: [
        option("claim-uid", "claimRef.uid", TEXT),
        flag("released"),
        option("provisioned", "provisioned", choice("ordered", "made")),
      ],
      usual: { ...USUAL_USE, storageClass: "", reclaimPolicy: "Retain", mountOptions: [] },
      required: { "source.type": "local=PATH, shared=PATH, block=DEVICE or rbd=POOL/IMAGE", capacity: SIZE },
    },
    { params: "source.options" },
  ),
  claims: grammar({
    options: [
      option("size", "request", TEXT),
      CLASS,
      ...USE,
      option("selector", "selector", SELECTOR),
      option("mount-point", "mountPoint", TEXT),
      option("volume", "volumeName", TEXT),
    ],
    usual: USUAL_USE,
    required: { request: SIZE },
  }),
  sets: grammar({
    usual: {
      firstOrdinal: 0,
      podManagement: "OrderedReady",
      update: "RollingUpdate",
      partition: 0,
      claimsWhenDeleted: "Retain",
      claimsWhenScaled: "Retain",
    },
  }),
  pods: grammar({ state: [option("placed-on", "node", TEXT), flag("started", "hasStarted")] }, { meta: "meta" }),
  budgets: grammar({ options: [option("selector", "selector", SELECTOR)] }),
};

const NESTED = ["source", "claimRef"];

export function flatten(fields: Fields): Fields {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, value]) =>
      NESTED.includes(name) && isFields(value)
        ? Object.entries(value).map(([inner, part]) => [`${name}.${inner}`, part])
        : [[name, value]],
    ),
  );
}

/** Leaves out what is undefined. */
export function nest(flat: Iterable<readonly [string, unknown]>): Fields {
  const fields = new Map<string, unknown>();
  for (const [name, value] of flat) {
    if (value === undefined) continue;
    const outer = NESTED.find((each) => name.startsWith(`${each}.`));
    if (outer === undefined) fields.set(name, value);
    else fields.set(outer, { ...(fields.get(outer) as Fields), [name.slice(outer.length + 1)]: value });
  }
  return Object.fromEntries(fields);
}
