/** As docs/api.md states them. Each token has its own share, so that readers cannot crowd out an admin. */
export const LIMITS = {
  bodyBytes: 16 * 1024,
  headerBytes: 16 * 1024,
  connections: 512,
  /** To finish the TLS handshake, and again to send the headers. */
  headersMs: 5000,
  /** To send a whole request. */
  requestMs: 10_000,
  /** For a connection on which nothing moves, as when an answer is not read. It outlasts any call and its wait. */
  stillMs: 120_000,
  requestsPerSecond: 50,
  requestBurst: 200,
  streams: 32,
  /** What a stream's reader may be behind by. */
  backlogBytes: 4 * 1024 * 1024,
  plans: 2,
  /** Explanations and readings of locks, which keep the controller or the nodes busy. */
  inquiries: 8,
  /** Of the history or the configuration, which keep the store busy. */
  readings: 16,
  actions: 8,
  /** For each call to the cluster. */
  callMs: 20_000,
  waitMs: 60_000,
  pingMs: 2000,
  historyEntries: 10_000,
};

export type Limits = Readonly<typeof LIMITS>;
