import type { Scenario } from "../scenario.ts";
import { PATIENT, serviceOn } from "./common.ts";

const CLAIM = `
  volume disk rbd=rbd/disk size=1Gi
  claim data size=1Gi`;
const DB = `${CLAIM}${serviceOn("node2").replace("meta", "meta claims=data")}`;
/** The lock stays in the configuration, whatever becomes of db. */
const SHARED = `${DB}\nprimitive idle ocf:model:service meta claims=data target-role=Stopped`;
const PROVISIONED = `
  storage_class near provisioner=systole/directory binding=WaitForFirstConsumer
  claim data size=1Gi class=near${serviceOn("node2").replace("meta", "meta claims=data target-role=Stopped")}`;
const POD = `${CLAIM}
  pod web '{"spec": {"container": {"name": "web", "image": "web"}, "volumes": [{"type": "claim", "name": "data", "claim": "data"}]}}'
  location web-home web 100: node2`;

export default [
  {
    name: "a deleted claim is removed only when its consumer has stopped and its lock is free",
    configuration: DB,
    steps: [
      { when: "delete pvc data; wait 3s", notYet: ["stop db", "the claim data is removed"] },
      {
        when: "stop of volume_disk.lock takes 2s; resource stop db",
        expect: ["stop db", "stop of volume_disk.lock is done", "the claim data is removed"],
      },
    ],
  },
  {
    name: "a deleted pod is removed only when its lost node is down",
    configuration: POD,
    steps: [
      { when: "fences fail; pause node2; delete pod web; wait 15s", notYet: ["the pod web is removed"] },
      { when: "fences work", expect: ["node2 is down", "the pod web is removed"] },
    ],
  },
  {
    name: "the wait for a consumer to stop lasts until the release of its volume",
    configuration: DB,
    steps: [
      {
        when: "stop of volume_disk.lock takes 3s; resource stop db",
        expect: ["stop of volume_disk.lock is done", '"stop db" is reached'],
      },
    ],
  },
  {
    name: "a deleted consumer is remembered until the release of a volume that another names too",
    configuration: SHARED,
    steps: [
      {
        when: "stop of volume_disk.lock takes 3s; configure delete db",
        expect: ["stop of volume_disk.lock is done", '"delete db" is reached'],
      },
    ],
  },
  {
    name: "a lock stays under a consumer whose claims change while it starts",
    configuration: SHARED,
    steps: [
      { when: "start of db takes 5s; node standby node2; wait 2s", expect: ["start db"] },
      { when: "resource meta db delete claims; wait 1s", notYet: ["stop volume_disk.lock"] },
      { when: "settle", expect: ["stop of db is done", "stop volume_disk.lock"] },
    ],
  },
  {
    name: "a node without quorum keeps the lock until a consumer that has lost its claim has stopped",
    configuration: `${SHARED}\nproperty quorum-timeout=6s`,
    steps: [
      { when: "stop of db takes 15s; fences fail; resource meta db delete claims", expect: ["stop db"] },
      {
        when: "cut off node2",
        expect: ["stop of db is done", "stop of volume_disk.lock is done on node2: quorum was lost"],
      },
    ],
  },
  {
    name: "a node without quorum keeps the mount and the lock of an unmanaged consumer",
    configuration: DB + serviceOn("node2", "web"),
    steps: [
      { when: "resource unmanage db; wait 1s; fences fail" },
      { when: "cut off node2", expect: ["stop of web is done on node2: quorum was lost"], never: ["stop volume_"] },
      { when: "wait 10s" },
    ],
  },
  {
    name: "storage does not count as made while a crashed daemon's agent is still making it",
    configuration: PROVISIONED,
    steps: [
      { when: "start of *.create takes 10s; resource start db", expect: [".create on node2"] },
      { when: "wait 1s; crash node2; boot node2", expect: ["waits for the old agent", "start db"] },
    ],
  },
  {
    name: "a volume is not removed while a crashed daemon's agent is still deleting its storage",
    configuration: PROVISIONED,
    steps: [
      { when: "resource start db", expect: ['"start db" is reached'] },
      { when: "settle; start of *.delete takes 10s; delete pvc data; resource stop db", expect: [".delete on node2"] },
      { when: "wait 1s; crash node2; boot node2", expect: ["waits for the old agent"] },
      { when: "settle" },
    ],
  },
  {
    name: "a local disk is not locked on another node where its consumer is stuck",
    configuration: `
      volume disk block=/dev/disk size=1Gi node=node1
      claim data size=1Gi
      primitive db ocf:model:service meta claims=data target-role=Stopped op stop interval=0 on-fail=block`,
    steps: [
      {
        when: "probe of db fails on node2; stop of db fails on node2; resource refresh db",
        expect: ["stop of db fails on node2"],
      },
      { when: "resource start db; wait 5s", never: ["start volume_disk.lock on node2"] },
    ],
  },
  ...["", CLAIM].map((inventory): Scenario => ({
    name: `a start that is on its way does not pick up ${inventory ? "a claim" : "the cluster's first claim"}`,
    configuration: `${inventory}${serviceOn("node1")}\nlocation db-next db 50: node2${PATIENT}`,
    steps: [
      { when: "deafen node2; node standby node1", expect: ["stop of db is done"] },
      { when: "wait 200ms; give db the claim data; wait 500ms; heal node2", expect: ["start volume_disk.lock"] },
      { when: "settle" },
    ],
  })),
] satisfies Scenario[];
