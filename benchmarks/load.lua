-- For wrk. Arguments: a body in which @ID stands for a visitor's id, a seed, and how many ids
-- there are (0: every one is new).
local body, population

function init(args)
  body, population = args[1], tonumber(args[3])
  math.randomseed(tonumber(args[2]))
end

local function hex()
  return string.format("%08x", math.random(0, 0x7fffffff))
end

function request()
  if body == "" then return wrk.format("GET") end
  local id = population > 0 and "visitor-" .. math.random(0, population - 1) or hex() .. hex() .. hex() .. hex()
  return wrk.format("POST", nil, nil, (body:gsub("@ID", id)))
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format("[%d, %d, %d, %d, %d, %d]", summary.requests, summary.duration, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout, latency:percentile(50), latency:percentile(99)))
end
