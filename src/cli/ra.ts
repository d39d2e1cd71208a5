import type { Command } from "commander";
import type { ActionMetadata, AgentMetadata, ParameterMetadata } from "../cib/metadata.ts";
import { formatProblem } from "../cib/problem.ts";
import { agentName } from "../cib/resources.ts";
import { agentsOf, describeAgent, listClasses, providersOf, validateParameters } from "../client/agents.ts";
import { SystoleError } from "../client/errors.ts";
import { addCommand } from "./command.ts";
import { paint, type Line } from "./output.ts";
import { table } from "./table.ts";

export function registerRa(program: Command): void {
  const ra = addCommand(program, {
    usage: "ra",
    summary: "Look at the agents on this machine",
    examples: ["systole ra list ocf systole", "systole ra info ocf:systole:rbd"],
  });
  addCommand(ra, {
    usage: "classes",
    summary: "List the classes of agents, with their providers",
    examples: ["systole ra classes"],
    run({ output }) {
      const classes = listClasses();
      const lines = classes.map(({ name, providers }) =>
        providers.length > 0 ? `${name} / ${providers.join(" ")}` : name,
      );
      output.result({ classes }, lines);
    },
  });
  addCommand(ra, {
    usage: "list <class> [provider]",
    summary: "List the agents of a class, without running any",
    examples: ["systole ra list ocf systole"],
    run({ output }, [agentClass = "", provider]) {
      const agents = agentsOf(agentClass, provider);
      output.result({ agents }, agents);
    },
  });
  addCommand(ra, {
    usage: "providers <type> [class]",
    summary: "List the providers that have an OCF agent of this name",
    examples: ["systole ra providers Dummy"],
    run({ output, options }, [type = "", agentClass = "ocf"]) {
      if (agentClass !== "ocf") throw new SystoleError("usage", "Only the class ocf has providers.");
      const providers = providersOf(type);
      output.result({ providers }, options.crm ? [providers.join(" ")] : providers);
    },
  });
  addCommand(ra, {
    usage: "info <agent>",
    aliases: ["meta"],
    summary: "Show an agent's parameters, and its advice for operations",
    examples: ["systole ra info ocf:systole:rbd"],
    async run({ output, options }, [name = ""]) {
      const { agent, metadata } = await describeAgent(name);
      const lines = (options.crm ? infoLinesAsCrm : infoLines)(agentName(agent), metadata);
      output.result({ agent: agentName(agent), ...metadata }, lines);
    },
  });
  addCommand(ra, {
    usage: "validate <agent> [name=value...]",
    summary: "Ask an agent whether it could work with these parameters on this machine",
    examples: ["systole ra validate ocf:systole:pv path=/srv/data"],
    async run({ output }, [name = "", ...words]) {
      const warnings = await validateParameters(name, Object.fromEntries(words.map(readAssignment)));
      output.note(...warnings.map(formatProblem));
      output.result({ valid: true, warnings }, [`${name} accepts these parameters.`]);
    },
  });
}

/** The word is not quoted in the error, since it may be a password that has lost its name. */
function readAssignment(word: string, index: number): [string, string] {
  const equals = word.indexOf("=");
  if (equals < 1) throw new SystoleError("usage", `Parameter ${index + 1} is not of the form NAME=VALUE.`);
  return [word.slice(0, equals), word.slice(equals + 1)];
}

function infoLines(name: string, { summary, description, parameters, actions }: AgentMetadata): Line[] {
  const operations = actions.filter(isOperation);
  return [
    [paint("bold", name), summary && `: ${summary}`],
    ...(description && description !== summary ? ["", description] : []),
    "",
    [paint("bold", "Parameters")],
    ...(parameters.length > 0 ? parameters.flatMap(parameterLines) : ["  none"]),
    "",
    [paint("bold", "Operations"), " (the agent's advice)"],
    ...table(operations.length > 0 ? operations.map(adviceRow) : [["none"]], "  "),
  ];
}

function isOperation({ name }: ActionMetadata): boolean {
  return !["meta-data", "metadata", "validate-all"].includes(name);
}

/** Scripts find a parameter at the start of a line, and a required one by its star. */
function infoLinesAsCrm(name: string, { summary, description, parameters, actions }: AgentMetadata): Line[] {
  const describe = (parameter: ParameterMetadata): string[] => {
    const traits = [parameter.type, parameter.default && `[${parameter.default}]`].filter(Boolean).join(", ");
    const text = parameter.description.split("\n").filter((line) => line.trim() !== "");
    const heading = `${parameter.name}${parameter.required ? "*" : ""} (${traits}): ${parameter.summary}`;
    return [heading, ...text.map((line) => `    ${line.trim()}`), ""];
  };
  const advice = actions.filter(isOperation).map(adviceRow);
  return [
    summary ? `${summary} (${name})` : name,
    ...(description ? ["", description] : []),
    ...["", "Parameters (*: required, []: default):", ""],
    ...parameters.flatMap(describe),
    ...["Operations' defaults (advisory minimum):", ""],
    ...advice.map(([action = "", values = ""]) => `    ${action.padEnd(13)} ${values}`),
  ];
}

function parameterLines(parameter: ParameterMetadata): Line[] {
  const { name, type, required, deprecated, summary, description } = parameter;
  const traits = [
    type,
    required && "required",
    parameter.default && `default ${parameter.default}`,
    deprecated && "deprecated",
  ];
  const text = (description || summary).split("\n").map((line) => line.trim());
  return [
    ["  ", paint("cyan", name), paint("dim", ` (${traits.filter(Boolean).join(", ")})`)],
    ...text.filter((line) => line !== "").map((line) => `      ${line}`),
  ];
}

function adviceRow({ name, timeout, interval, role, depth }: ActionMetadata): string[] {
  const advice = Object.entries({ timeout, interval, role, depth }).flatMap(([key, value]) =>
    value ? `${key}=${value}` : [],
  );
  return [name, advice.join(" ")];
}
