// What a wish that was withheld would have led to.
import { setNodeAttribute } from "../../cib/edits.ts";
import type { Intent, Withheld } from "../dry-run.ts";
import { SystoleError } from "../errors.ts";
import {
  bootNode,
  failNode,
  forgetFailures,
  powerOffNode,
  reconfigure,
  setAttribute,
  setTicket,
  shutDownNode,
  withoutVoter,
  withVote,
} from "./events.ts";
import { type Forecast, forecast } from "./forecast.ts";
import type { Scene } from "./scene.ts";

const TICKET_CHANGES = {
  grant: { granted: true },
  revoke: { granted: false },
  standby: { standby: true },
  activate: { standby: false },
};

export function forecastWish(scene: Scene, { wish, isUndone }: Withheld): Forecast {
  if (wish.type === "shutdown") return forecast(grant(scene, wish), (rested) => withVote(rested, wish.node, false));
  if (wish.type === "dismiss") return forecast(grant(scene, wish), (rested) => withoutVoter(rested, wish.node));
  const undo = (rested: Scene): Scene => reconfigure(rested, scene.configuration);
  return forecast(grant(scene, wish), isUndone || wish.type === "restart" ? undo : undefined);
}

function grant(scene: Scene, wish: Intent): Scene {
  switch (wish.type) {
    case "edit":
      return reconfigure(scene, wish.configuration);
    case "cleanup":
    case "refresh":
      return forgetFailures(scene, wish.resources, wish.node);
    case "attribute":
      return setAttribute(scene, wish.node, wish.name, wish.value);
    case "fence":
    case "loss":
      return failNode(scene, wish.node);
    case "clearstate":
      return powerOffNode(scene, wish.node);
    case "shutdown":
    case "dismiss":
      return shutDownNode(scene, wish.node);
    case "boot":
      return bootNode(scene, wish.node);
    case "restart":
      return reconfigure(scene, setNodeAttribute(scene.configuration, wish.node, "maintenance", "on"));
    case "ticket":
      return setTicket(scene, wish.ticket, TICKET_CHANGES[wish.change]);
    default:
      throw new SystoleError("usage", `This request (${wish.type}) cannot be planned. Nothing was changed.`);
  }
}
