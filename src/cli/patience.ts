import { Deadline } from "../client/deadline.ts";
import type { Patience } from "../forming/patience.ts";
import type { Context } from "./context.ts";

const DEFAULT_TIMEOUT_MS = 300_000;

/** How the commands that start and stop nodes wait. The time runs from this call. */
export function patienceOf({ options, output }: Context): Patience {
  return {
    deadline: new Deadline(options.timeout ?? DEFAULT_TIMEOUT_MS),
    onProgress(message) {
      output.detail(message);
      output.progress(message);
    },
    onWarning: (message) => output.warn(message),
  };
}
