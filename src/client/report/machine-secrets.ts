// The secrets in a cluster's directories. They are read only so that they can be struck from everything else.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { namesIn } from "../../store/backup-files.ts";
import { readStored } from "../doctor/disk.ts";
import type { Censor } from "./censor.ts";

const SECRET_FOLDERS = ["credentials", "web-tokens"];

export async function learnMachineSecrets(censor: Censor, dirs: readonly string[]): Promise<void> {
  for (const dir of dirs) {
    const { url = "" } = (readStored(join(dir, "store.json")) ?? {}) as { url?: string };
    censor.learnWithin(url);
    for (const folder of SECRET_FOLDERS.map((name) => join(dir, name))) {
      for (const name of (await namesIn(folder).catch(() => [])).filter((each) => !each.endsWith(".crt"))) {
        const text = await readFile(join(folder, name), "utf8").catch(() => "");
        censor.learnSecret(text.replace(/-----[A-Z ]+-----/g, "").trim());
      }
    }
  }
}
