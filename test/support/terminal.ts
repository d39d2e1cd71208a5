// A program on a real pseudo-terminal, which util-linux's `script` provides.
import { expect } from "chai";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { until } from "./until.ts";

export function onTerminal(command: string, env: NodeJS.ProcessEnv) {
  // Without `exec`, dash would stay as the program's parent, and die of a Ctrl-C that the program outlives.
  const child = spawn("script", ["-qec", `stty cols 200 rows 50; exec ${command}`, "/dev/null"], {
    env: { ...env, SHELL: "/bin/sh", TERM: "xterm" },
  });
  const exit = once(child, "exit").then(([code]) => code);
  let [screen, seen] = ["", 0];
  child.stdout.on("data", (chunk) => (screen += chunk));
  return {
    exit,
    kill: () => child.kill(),
    /** Types the keys, and waits for text that comes after all that was awaited before. */
    async type(keys: string, awaited = "") {
      child.stdin.write(keys);
      const rest = () => stripVTControlCharacters(screen).slice(seen);
      await until("the terminal", () => expect(rest(), rest()).to.include(awaited), 15_000);
      seen += rest().indexOf(awaited) + awaited.length;
    },
  };
}
