// A pod's container. What it needs and cannot be given is added to `lacks`.
import type * as z from "zod";
import { isKnownField } from "../../cib/inventory/variables.ts";
import type { Container, Probe, Variable } from "../../cib/inventory/workload-schema.ts";
import { quote } from "../../cib/problem.ts";
import type { Field } from "./field.ts";

const MAX_PORT = 65535;
const MAX_ID = 2 ** 32 - 1;

export function readContainer(container: Field, pod: Field, lacks: Set<string>): z.input<typeof Container> {
  for (const source of container.get("envFrom").list()) {
    source.pass("prefix");
    noteReference(source.get("secretRef"), "Secret", lacks);
    noteReference(source.get("configMapRef"), "ConfigMap", lacks);
  }
  const [readiness, liveness] = [container.get("readinessProbe"), container.get("livenessProbe")];
  const [ports, variables] = [container.get("ports").list(), container.get("env").list()];
  return {
    name: container.get("name").text(),
    image: container.get("image").optional?.text(),
    command: container.get("command").filled?.texts(),
    args: container.get("args").filled?.texts(),
    workingDir: container.get("workingDir").filled?.text(),
    env: variables.flatMap((variable) => readVariable(variable, lacks) ?? []),
    ports: ports.map((port) => readPort(port, pod.get("hostNetwork").flag())),
    user: readUser([container.get("securityContext"), pod.get("securityContext")]),
    readiness: readProbe(readiness, ports, (kind) => lacks.add(`${kind} readiness probe`)),
    liveness: readProbe(liveness, ports, () => liveness.skip()),
  };
}

/** Notes the Secret or ConfigMap that `reference` names, unless the pod says that it can do without. */
export function noteReference(reference: Field, kind: string, lacks: Set<string>, nameField = "name"): void {
  if (!reference.isGiven) return;
  reference.pass(...reference.names());
  if (reference.get("optional").flag()) reference.skip();
  else lacks.add(`the ${kind} ${reference.get(nameField).text()}`);
}

function readVariable(variable: Field, lacks: Set<string>): Variable | undefined {
  const [name, value, from] = [variable.get("name").text(), variable.get("value"), variable.get("valueFrom")];
  if (from.isEmpty) return { name, value: value.optional?.text() ?? "" };
  if (!value.isEmpty) from.fail("is given beside value.", "Keep one of them.");
  const reference = from.get("fieldRef");
  reference.pass("apiVersion");
  if (reference.isGiven) {
    const field = reference.get("fieldPath").text();
    if (!isKnownField(field)) lacks.add(`the variable ${name} from ${field}`);
    return { name, field };
  }
  const [secret, map] = [from.get("secretKeyRef"), from.get("configMapKeyRef")];
  noteReference(secret, "Secret", lacks);
  noteReference(map, "ConfigMap", lacks);
  if (!secret.isGiven && !map.isGiven) lacks.add(`the variable ${name} from a ${from.names().join()}`);
  return undefined;
}

function readPort(field: Field, isOnHost: boolean): Container["ports"][number] {
  field.pass("name");
  const port = field.get("containerPort").integer(1, MAX_PORT);
  const hostPort = field.get("hostPort").optional?.integer(0, MAX_PORT) ?? 0;
  return {
    port,
    hostPort: hostPort > 0 ? hostPort : isOnHost ? port : undefined,
    protocol: field.get("protocol").filled?.choice(["TCP", "UDP", "SCTP"]) ?? "TCP",
  };
}

/** The first context that says outranks the others. */
function readUser(contexts: readonly Field[]): string | undefined {
  const [user, group] = ["runAsUser", "runAsGroup"].map((name) =>
    contexts.map((context) => context.get(name)).find((field) => field.isGiven),
  );
  if (!user) group?.skip();
  return user && [user, ...(group ? [group] : [])].map((id) => id.integer(0, MAX_ID)).join(":");
}

function readProbe(
  probe: Field,
  ports: readonly Field[],
  unsupported: (kind: string) => unknown,
): z.input<typeof Probe> | undefined {
  if (probe.isEmpty) return undefined;
  // Kubernetes takes 0 for the default.
  const count = (name: string): number | undefined => {
    const value = probe.get(name).optional?.integer();
    return value === 0 ? undefined : value;
  };
  if ((count("successThreshold") ?? 1) > 1) probe.get("successThreshold").skip();
  const timing = {
    initialDelaySeconds: count("initialDelaySeconds"),
    periodSeconds: count("periodSeconds"),
    timeoutSeconds: count("timeoutSeconds"),
    failureThreshold: count("failureThreshold"),
  };
  const check = readCheck(probe, ports);
  if (typeof check !== "string") return { check, ...timing };
  unsupported(check);
  return undefined;
}

function readCheck(probe: Field, ports: readonly Field[]): Probe["check"] | "a gRPC" | "an HTTPS" {
  const [exec, tcp, http] = [probe.get("exec"), probe.get("tcpSocket"), probe.get("httpGet")];
  if (probe.get("grpc").isGiven) return "a gRPC";
  if (tcp.isGiven) return { type: "tcp", ...readAddress(tcp, ports) };
  if (http.isGiven) {
    const path = (http.get("path").optional?.text() ?? "").replace(/^\/?/, "/");
    const check = { type: "http", ...readAddress(http, ports), path } as const;
    return http.get("scheme").filled?.choice(["HTTP", "HTTPS"]) === "HTTPS" ? "an HTTPS" : check;
  }
  const command = exec.get("command");
  if (command.isEmpty) command.missing("A probe needs one of exec, tcpSocket and httpGet.");
  return { type: "exec", command: command.texts() };
}

function readAddress(field: Field, ports: readonly Field[]): { port: number; host?: string } {
  const [given, host] = [field.get("port"), field.get("host").filled?.text()];
  const name = given.text();
  if (/^\d+$/.test(name)) return { port: given.integer(1, MAX_PORT), host };
  const named = ports.find((port) => port.get("name").optional?.text() === name);
  if (!named)
    return given.fail(`is ${quote(name)}, and no port has that name.`, "Name one of ports, or give a number.");
  return { port: named.get("containerPort").integer(1, MAX_PORT), host };
}
