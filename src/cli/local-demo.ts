// Prints the demo's story, and turns a signal into an orderly end.
import { SystoleError } from "../client/errors.ts";
import { runDemo, type Step } from "../local/demo.ts";
import type { Context } from "./context.ts";
import { paint, type Colour, type Line } from "./output.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const LABEL_WIDTH = 8;
const TONES: Readonly<Record<Step["tone"], Colour>> = { act: "cyan", harm: "red", repair: "yellow", well: "green" };

export async function showDemo({ options, output }: Context): Promise<void> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort(new SystoleError("failed", "Interrupted. The demo has cleaned up."));
  for (const signal of SIGNALS) process.on(signal, interrupt);

  const steps: Step[] = [];
  try {
    const verdict = await runDemo({
      timeoutMs: options.timeout,
      signal: interruption.signal,
      chapter: (title, listing) => output.say("", [paint("bold", title)], ...(listing?.map(listingLine) ?? [])),
      progress: (message) => output.progress(`${message}…`),
      step(step) {
        steps.push(step);
        output.say(stepLine(step));
      },
    });
    output.result({ verdict, steps }, ["", [paint("green", verdict)]]);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

function listingLine(text: string): Line {
  return text === "" ? "" : [paint("dim", `    ${text}`)];
}

function stepLine({ atMs, tone, label, text }: Step): Line {
  const time = `${(atMs / 1000).toFixed(2)} s`.padStart(8);
  return [paint("dim", time), "  ", paint(TONES[tone], label.padEnd(LABEL_WIDTH)), "  ", text];
}
