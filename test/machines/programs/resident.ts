// resident NODE DIR FIRST-EDIT PAUSE-MS: runs on each machine. It tells whoever asks which machine this is, and keeps
// editing the configuration. Each edit adds its number to an attribute of the node, so none can go missing unseen.
import { createSocket } from "node:dgram";
import { setTimeout as sleep } from "node:timers/promises";
import { setNodeAttribute } from "../../../src/cib/edits.ts";
import { connect } from "../../../src/client/client.ts";
import { withNumber } from "../ranges.ts";
import { note } from "../record.ts";
import { editsOf, PORT, RECORD } from "./common.ts";

const [node, dir, firstEdit, pauseMs] = process.argv.slice(2);

const socket = createSocket("udp4").bind(PORT);
socket.on("message", (question, { port, address }) => {
  socket.send(`${node} ${question}`, port, address, () => undefined);
});

async function keepEditing(): Promise<never> {
  const client = await connect({ dir, timeoutMs: 10_000 });
  for (let number = Number(firstEdit); ; number++) {
    try {
      await client.edit((current) => {
        return setNodeAttribute(current, node, "edits", withNumber(editsOf(current, node), number));
      });
      note(RECORD, "acknowledged", node, number);
    } catch (error) {
      console.error(`${new Date().toISOString()} edit ${number}: ${error.message}`);
    }
    await sleep(Math.random() * 2 * Number(pauseMs));
  }
}

void keepEditing();
