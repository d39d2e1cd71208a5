/** What an OCF agent's exit code means. The results of all other agents are put in these terms too. */
export const OCF = {
  success: 0,
  error: 1,
  unimplemented: 3,
  notPermitted: 4,
  notInstalled: 5,
  notConfigured: 6,
  notRunning: 7,
  promoted: 8,
  failedPromoted: 9,
} as const;
