// Objects of the inventory, with only what a test cares about spelled out.
import { Configuration } from "../../src/cib/configuration.ts";

const ONCE = { accessModes: ["ReadWriteOnce"] };

export const aClaim = (name: string, more = {}) => ({ name, request: "1Gi", ...ONCE, ...more });

export const aVolume = (name: string, more = {}) => ({
  name,
  capacity: "1Gi",
  ...ONCE,
  source: { type: "rbd", image: name },
  ...more,
});

export const aPod = (name: string, claims: string[] = [], more = {}) => ({
  name,
  spec: {
    container: { name: "main", image: "first" },
    volumes: claims.map((claim) => ({ type: "claim", name: claim, claim })),
  },
  ...more,
});

/** Its claims are of the class `made`. */
export const aSet = (name: string, more = {}, image = "first") => ({
  name,
  selector: [{ key: "app", operator: "In", values: [name] }],
  template: { labels: { app: name }, spec: { container: { name: "main", image } } },
  claimTemplates: [aClaim("data", { storageClass: "made" })],
  ...more,
});

export const MADE = { name: "made", provisioner: "systole/rbd" };

export const holding = (inventory: object) => Configuration.parse({ inventory });
