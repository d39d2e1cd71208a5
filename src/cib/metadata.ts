/** What an agent says about itself. */
export interface AgentMetadata {
  readonly name: string;
  readonly summary: string;
  readonly description: string;
  readonly parameters: readonly ParameterMetadata[];
  readonly actions: readonly ActionMetadata[];
  readonly reloading?: Reloading;
}

/** How an agent takes new parameters without a restart. */
export interface Reloading {
  readonly action: "reload" | "reload-agent";
  readonly parameters: readonly string[];
}

export interface ParameterMetadata {
  readonly name: string;
  readonly summary: string;
  readonly description: string;
  readonly type: string;
  readonly required: boolean;
  readonly default?: string;
  /** The older parameter that this one stands in for; either satisfies `required`. */
  readonly obsoletes?: string;
  readonly deprecated: boolean;
}

/** The agent's advice for one action, in its own spelling. */
export interface ActionMetadata {
  readonly name: string;
  readonly timeout?: string;
  readonly interval?: string;
  readonly role?: string;
  readonly depth?: string;
}
