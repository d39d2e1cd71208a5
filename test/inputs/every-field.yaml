# Every field that systole acts on, and no other.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: ceph
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
    systole/map: nbd
provisioner: rbd.csi.ceph.com
parameters: { pool: fast, csi.storage.k8s.io/fstype: xfs }
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
mountOptions: [discard]
allowedTopologies:
  - matchLabelExpressions: [{ key: zone, values: [a, b] }]
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: image
  uid: 11111111-0000-4000-8000-000000000001
  creationTimestamp: 2024-02-01T09:00:00Z
  labels: { tier: gold }
  annotations: { systole/map: none, systole/cephconf: /etc/ceph/other.conf, owner: finance }
spec:
  capacity: { storage: 1.5Gi }
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Delete
  mountOptions: [noatime]
  claimRef: { namespace: shop, name: data }
  rbd:
    monitors: ["198.51.100.1:6789", "198.51.100.2:6789"]
    pool: fast
    image: ledger
    user: shop
    keyring: /etc/ceph/shop.keyring
    fsType: xfs
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: disk }
spec:
  capacity: { storage: "1e9" }
  accessModes: [ReadWriteOncePod]
  volumeMode: Block
  local: { path: /dev/sdb }
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchFields: [{ key: metadata.name, operator: In, values: [node1] }]
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: share, annotations: { systole/shared: "true" } }
spec:
  capacity: { storage: 1Ti }
  accessModes: [ReadWriteMany, ReadOnlyMany]
  storageClassName: nfs
  hostPath: { path: /srv/share, type: DirectoryOrCreate }
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{ key: nfs, operator: Exists }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data, namespace: shop, annotations: { systole/mount-point: /srv/ledger } }
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: ""
  volumeName: image
  resources: { requests: { storage: 1Gi } }
  selector:
    matchLabels: { tier: gold, disk: ssd }
    matchExpressions: [{ key: zone, operator: NotIn, values: [c] }]
---
apiVersion: v1
kind: Pod
metadata:
  name: till
  namespace: shop
  labels: { app: till }
  annotations: { systole/agent: "ocf:systole:process", systole/param.logfile: /var/log/till, systole/meta.priority: "5" }
spec:
  nodeName: node2
  nodeSelector: { disk: ssd }
  hostNetwork: true
  terminationGracePeriodSeconds: 0
  securityContext: { runAsUser: 1000, runAsGroup: 100 }
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{ key: rack, operator: Gt, values: ["7"] }]
      preferredDuringSchedulingIgnoredDuringExecution:
        - { weight: 10, preference: { matchExpressions: [{ key: spot, operator: DoesNotExist }] } }
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - { labelSelector: { matchLabels: { app: db } }, topologyKey: zone, namespaces: [default] }
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - { weight: 100, podAffinityTerm: { labelSelector: {}, topologyKey: kubernetes.io/hostname } }
  volumes:
    - { name: data, persistentVolumeClaim: { claimName: data, readOnly: true } }
    - { name: zones, hostPath: { path: /usr/share/zoneinfo } }
    - { name: scratch, emptyDir: {} }
  containers:
    - name: till
      image: registry.example/till:1
      command: [sh, -c]
      args:
        - |
          echo "it's $(WHO)"
          exec sleep 1d
      workingDir: /srv
      env:
        - { name: WHO, valueFrom: { fieldRef: { apiVersion: v1, fieldPath: metadata.name } } }
        - { name: DEBUG, value: "no" }
        - { name: MODE, value: "0644" }
        - { name: EMPTY }
      ports: [{ name: web, containerPort: 8080 }, { containerPort: 53, hostPort: 53, protocol: UDP }]
      resources: { requests: { cpu: 0.5, memory: 64Mi } }
      volumeMounts:
        - { name: data, mountPath: /data, subPath: till }
        - { name: zones, mountPath: /zones, readOnly: true }
        - { name: scratch, mountPath: /tmp }
      readinessProbe: { httpGet: { port: web, path: ready, scheme: HTTP }, initialDelaySeconds: 2, timeoutSeconds: 0 }
      livenessProbe: { exec: { command: [test, -e, /tmp] }, periodSeconds: 5, failureThreshold: 1 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  serviceName: db
  replicas: 2
  ordinals: { start: 1 }
  podManagementPolicy: Parallel
  updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 2 } }
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Retain }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db }, annotations: { systole/pull: "false" } }
    spec:
      containers:
        - name: db
          image: registry.example/db:1
          volumeDevices: [{ name: raw, devicePath: /dev/db }]
          readinessProbe: { tcpSocket: { port: 5432, host: localhost } }
  volumeClaimTemplates:
    - metadata: { name: raw, labels: { backup: daily } }
      spec: { accessModes: [ReadWriteOnce], volumeMode: Block, resources: { requests: { storage: 10G } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: db }
spec:
  maxUnavailable: 25%
  selector: { matchLabels: { app: db } }
