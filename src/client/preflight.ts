// What can be said about files before there is a cluster to load them into.
import { emptyConfiguration } from "../cib/resources.ts";
import type { Source } from "../formats/source.ts";
import { rehearse, throwOnSyntaxErrors, type LoadOptions } from "./load.ts";
import { proposeLoad } from "./proposals.ts";

export type { Source };

/** Throws as loading them would. Against a configuration that is not known yet, only their syntax can be judged. */
export async function preflight(
  sources: readonly Source[],
  base: "empty" | "unknown",
  options: LoadOptions = {},
): Promise<void> {
  const proposal = proposeLoad("update", sources);
  if (base === "empty") await rehearse(emptyConfiguration(), proposal, options);
  else throwOnSyntaxErrors(proposal);
}
