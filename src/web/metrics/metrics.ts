import { Registry } from "prom-client";
import type { Client } from "../../client/client.ts";

export interface Metrics {
  render(): Promise<string>;
  readonly contentType: string;
}

export function createMetrics(_client: Client): Metrics {
  const registry = new Registry();
  return { render: () => registry.metrics(), contentType: registry.contentType };
}
