/** A replica reports to its primary every second. */
const GREATEST_LAG_S = 2;

/** The replicas that keep up, by the primary's reply to `INFO replication`. */
export function countFollowers(info: string): number {
  const lags = [...info.matchAll(/^slave\d+:.*,state=online,.*lag=(-?\d+)/gm)].map(([, lag]) => Number(lag));
  return lags.filter((lag) => lag <= GREATEST_LAG_S).length;
}
