// Each begins with Pacemaker's words, which scripts look for, and goes on with the reason.
import { EXIT_CODES } from "../../client/errors.ts";
import { TOOL_EXIT_CODES, ToolError } from "../tool.ts";

const FAILURES = {
  "no-input": [TOOL_EXIT_CODES.software, "Invalid argument"],
  old: [TOOL_EXIT_CODES.old, "Update was older than existing configuration"],
  absent: [EXIT_CODES["no-such-object"], "No such device or address"],
  exists: [EXIT_CODES.exists, "File exists"],
  "bad-patch": [TOOL_EXIT_CODES.badPatch, "Application of update diff failed"],
} as const;

export function callFailed(kind: keyof typeof FAILURES, reason: string): ToolError {
  const [exitCode, words] = FAILURES[kind];
  return new ToolError(exitCode, `Call failed: ${words}\n${reason}`);
}
