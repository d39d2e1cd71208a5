import type { Socket } from "node:net";
import type { Variables } from "./environment.ts";
import { canSupply, gateWith } from "./gate.ts";
import { readProcess } from "./host.ts";
import { type Launch, launch } from "./launch.ts";
import type { OutputPipes } from "./output-pipes.ts";

/** The agent that has just been let through gets the processor first. */
const LAUNCH_AFTER_MS = 20;
/** Beside agents that take longer than this, a launch is nothing. */
const KEPT_MS = 1000;

/** Actions come in chains, as in a group or a drain. So while one runs, the gate for the next is launched. */
export class SpareGate {
  readonly #env: Variables;
  readonly #pipes: OutputPipes;
  #spare: Launch | undefined;
  #timer: NodeJS.Timeout | undefined;
  #takenAtOnce = 0;

  /** `env` is what every agent gets. */
  constructor(env: Variables, pipes: OutputPipes) {
    this.#env = env;
    this.#pipes = pipes;
  }

  /** The spare, if there is one that can give an agent these variables. */
  take(env: Variables): Launch | undefined {
    if (this.#spare && !isWaiting(this.#spare)) this.#dismiss();
    const spare = this.#spare;
    if (spare && !canSupply(spare.env, env)) return undefined;
    this.#spare = undefined;
    this.#takenAtOnce++;
    this.#after(LAUNCH_AFTER_MS, this.#launch);
    spare?.child?.ref();
    return spare;
  }

  readonly #launch = (): void => {
    // Several at once are no chain, and need the processor themselves.
    const isChain = this.#takenAtOnce === 1;
    this.#takenAtOnce = 0;
    if (!isChain) return;
    const spare = launch(gateWith(this.#env), { input: true, capture: "stderr" }, this.#pipes);
    if (spare.child?.pid === undefined) return;
    this.#spare = spare;
    // It keeps no command from exiting, and ends when its input does.
    spare.child.unref();
    (spare.child.stdin as Socket).unref();
    this.#after(KEPT_MS, this.#dismiss);
  };

  readonly #dismiss = (): void => {
    this.#spare?.child?.stdin?.end();
    this.#spare = undefined;
  };

  #after(delayMs: number, act: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, delayMs).unref();
  }
}

/** The kernel is asked, since word of a death comes later. A stop that fell to a dead shell would get the node fenced. */
function isWaiting({ child }: Launch): boolean {
  if (child?.pid === undefined || child.exitCode !== null || child.signalCode !== null) return false;
  try {
    return readProcess(child.pid)?.paused === false;
  } catch {
    return false;
  }
}
