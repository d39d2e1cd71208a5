// Every body of the API. The OpenAPI document is made from these, and the dashboard takes its types from them.
export * from "./schemas/actions.ts";
export * from "./schemas/history.ts";
export * from "./schemas/queries.ts";
export * from "./schemas/status.ts";
export * from "./schemas/stream.ts";
