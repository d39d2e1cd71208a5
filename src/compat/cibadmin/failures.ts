// Each begins with Pacemaker's words, which scripts look for, and goes on with the reason.
import { ToolError } from "../tool.ts";

const FAILURES = {
  "no-input": [70, "Invalid argument"],
  old: [103, "Update was older than existing configuration"],
  absent: [105, "No such device or address"],
  exists: [108, "File exists"],
  "bad-patch": [104, "Application of update diff failed"],
} as const;

export function callFailed(kind: keyof typeof FAILURES, reason: string): ToolError {
  const [exitCode, words] = FAILURES[kind];
  return new ToolError(exitCode, `Call failed: ${words}\n${reason}`);
}
