export const resource = (id, more = {}) => ({
  id,
  agent: "ocf:systole:dummy",
  managed: true,
  instances: [{ node: "node1", role: "Started" }],
  failures: [],
  waitingFor: [],
  ...more,
});

export const failure = (node) => ({
  node,
  action: "start",
  intervalMs: 0,
  ending: "exited",
  rc: 1,
  count: 1,
  at: "2030-01-01T00:00:00.000Z",
});

export const node = (name, more = {}) => ({ name, state: "online", holds: [], condemned: false, ...more });

export const status = (more = {}) => ({
  quorum: true,
  controller: "node1",
  settled: true,
  version: 1,
  warnings: [],
  waitingFor: [],
  nodes: [node("node1")],
  resources: [],
  ...more,
});
