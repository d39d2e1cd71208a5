// A CIB in a file, in place of a cluster. It is read once, as it may be a pipe.
import { writeFileSync } from "node:fs";
import { readItem } from "../formats/read-item.ts";
import type { Source } from "../formats/source.ts";
import { printCib } from "../formats/xml/print.ts";
import { type Cib, readCib } from "../formats/xml/read.ts";
import type { CibAccess } from "./cib-access.ts";
import { SystoleError } from "./errors.ts";
import { abridged, isError } from "./problems.ts";
import { review } from "./review.ts";
import { sceneOf } from "./simulation.ts";
import { readSourceFile } from "./source-file.ts";

export async function openCibFile(path: string): Promise<CibAccess> {
  let source = await readSourceFile(path);
  return {
    client: undefined,
    configuration() {
      const cib = parse(source);
      return Promise.resolve({ configuration: cib.configuration, version: epochOf(cib) });
    },
    scene: () => Promise.resolve(sceneOf(source, Date.now(), readItem)),
    xml: () => Promise.resolve(source.text),
    async edit(change) {
      const cib = parse(source);
      const { configuration, changes, warnings } = review(cib.configuration, await change(cib.configuration), false);
      if (changes.length === 0) return { version: epochOf(cib), changes, warnings };
      const version = epochOf(cib) + 1;
      const text = printCib(configuration, { header: { ...cib.header, epoch: version, num_updates: 0 } });
      source = { ...source, text: text.replace("<status/>", (empty) => cib.status?.text ?? empty) };
      writeFileSync(path, source.text);
      return { version, changes, warnings };
    },
    close: () => undefined,
  };
}

function parse(source: Source): Cib {
  const cib = readCib(source, readItem);
  if (!cib.problems.some(isError)) return cib;
  throw new SystoleError("unreadable", `Cannot read ${source.name}.`, abridged(cib.problems));
}

function epochOf({ header }: Cib): number {
  return Number(header.epoch ?? 0);
}
