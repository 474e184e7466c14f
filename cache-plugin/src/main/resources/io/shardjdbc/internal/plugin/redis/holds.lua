-- KEYS[1] is a sorted set of holders, scored by when their holds lapse. Only the server's clock is used.
-- With no arguments, lists the holders. Otherwise: holder, milliseconds, whether only to renew.
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if #ARGV == 0 then return call('ZRANGE', KEYS[1], 0, -1) end
if ARGV[3] == 'true' and not call('ZSCORE', KEYS[1], ARGV[1]) then return 0 end
call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
return 1
