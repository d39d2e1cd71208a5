// The store's atomic steps. Each is safe to repeat, since a write that timed out may still land.

const NOW_MS = `
local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)`;

/**
 * Fills a slot, unless it holds something newer. An edition is archived in the same step.
 * KEYS: notices, index, editions. ARGV: channel, slot, era, serial, body, and the version if it is an edition.
 */
export const POST = `
local era, serial = string.match(redis.call("HGET", KEYS[2], ARGV[2]) or "0:0", "(%d+):(%d+)")
local ahead = tonumber(ARGV[3]) - tonumber(era)
if ahead < 0 or (ahead == 0 and tonumber(ARGV[4]) <= tonumber(serial)) then return 0 end
local revision = ARGV[3] .. ":" .. ARGV[4]
redis.call("HSET", KEYS[1], ARGV[2], ARGV[5])
redis.call("HSET", KEYS[2], ARGV[2], revision)
if ARGV[6] then redis.call("HSET", KEYS[3], ARGV[6], ARGV[5]) end
redis.call("PUBLISH", ARGV[1], ARGV[2] .. " " .. revision)
return 1`;

/** KEYS: notices, index. ARGV: slots. Returns their bodies and their revisions. */
export const FETCH = `
return { redis.call("HMGET", KEYS[1], unpack(ARGV)), redis.call("HMGET", KEYS[2], unpack(ARGV)) }`;

/**
 * KEYS: heartbeats, arrivals, index, requests. ARGV: node, heartbeat.
 * Returns everyone's heartbeats, the index, and the number of requests that wait.
 */
export const BEAT = `${NOW_MS}
redis.call("HSET", KEYS[1], ARGV[1], ARGV[2])
redis.call("HSET", KEYS[2], ARGV[1], now)
return { redis.call("HVALS", KEYS[1]), redis.call("HGETALL", KEYS[3]), redis.call("HLEN", KEYS[4]) }`;

/** KEYS: requests. ARGV: channel, id, request, and the push if it is an errand. */
export const SUBMIT = `${NOW_MS}
redis.call("HSET", KEYS[1], ARGV[2], string.format("%.0f ", now) .. ARGV[3])
redis.call("PEXPIRE", KEYS[1], 60000)
return redis.call("PUBLISH", ARGV[1], ARGV[4] or "requests")`;

/**
 * Empties the requests, and returns those whose client has repeated them lately: one that gave up wants nothing done.
 * KEYS: requests. ARGV: the greatest age in milliseconds.
 */
export const COLLECT = `${NOW_MS}
local fresh = {}
for _, entry in ipairs(redis.call("HVALS", KEYS[1])) do
  local blank = string.find(entry, " ", 1, true)
  if now - tonumber(string.sub(entry, 1, blank - 1)) <= tonumber(ARGV[1]) then
    fresh[#fresh + 1] = string.sub(entry, blank + 1)
  end
end
redis.call("DEL", KEYS[1])
return fresh`;

/** KEYS: the answer's key. ARGV: channel, answer. */
export const ANSWER = `
redis.call("SET", KEYS[1], ARGV[2], "PX", 60000)
return redis.call("PUBLISH", ARGV[1], "answer")`;

/**
 * KEYS: notices, index, heartbeats, arrivals, audit. ARGV: the greatest age of a heartbeat in milliseconds, and the
 * revision of the overview that the caller has. Returns the overview unless it is that one, its revision, the heartbeats
 * of the nodes that are alive, and the audit's warnings.
 */
export const LOOK = `${NOW_MS}
local alive, arrivals = {}, redis.call("HGETALL", KEYS[4])
for i = 1, #arrivals, 2 do
  if math.abs(now - tonumber(arrivals[i + 1])) <= tonumber(ARGV[1]) then
    alive[#alive + 1] = redis.call("HGET", KEYS[3], arrivals[i])
  end
end
local function field(key, name) return redis.call("HGET", key, name) or "" end
local revision = field(KEYS[2], "overview")
return { revision == ARGV[2] and "" or field(KEYS[1], "overview"), revision, alive, field(KEYS[5], "warnings") }`;
