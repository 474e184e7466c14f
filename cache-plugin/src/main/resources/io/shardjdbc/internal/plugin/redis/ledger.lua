-- One table's ledger; io.shardjdbc.spi.Ledger says what each operation promises.
--
-- KEYS[1] is a hash: `server`, `epoch`, `marks`, `recounts` and a change count per topic. They share one key so that
-- eviction can only take them together. KEYS[2] maps a counter's slot to "<count> <value>".
-- ARGV[1] is the operation, ARGV[2] a token that was never used before.
local state, counts, token = KEYS[1], KEYS[2], ARGV[2]

local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function info(text, field)
  local _, last = string.find(text, field, 1, true)
  return string.sub(text, last + 1, last + 40)
end

-- A demoted server would answer from what it had, while others write to its successor.
local replication = call('INFO', 'replication')
if not string.find(replication, 'role:master', 1, true) then
  return redis.error_reply('READONLY the server is a replica')
end

-- The first changes with a restart. The second also changes when a demoted server is promoted again.
local server = info(call('INFO', 'server'), 'run_id:') .. info(replication, 'master_replid:')
local stored = call('HMGET', state, 'server', 'epoch', 'marks')
local epoch, marks = stored[2], cjson.decode(stored[3] or '{}')

local function saveMarks()
  call('HSET', state, 'marks', cjson.encode(marks))
end

local function renewAll()
  epoch = token
  call('HSET', state, 'epoch', epoch)
end

local function forgetAll()
  renewAll()
  call('HDEL', state, 'recounts')
  call('UNLINK', counts)
end

if stored[1] ~= server then
  forgetAll()
  marks[token] = {due = 0, topics = {['*'] = 1}}
  saveMarks()
  call('HSET', state, 'server', server)
end

local function version(topics)
  for _, mark in pairs(marks) do
    if mark.topics['*'] then return false end
    for _, topic in ipairs(topics) do
      if mark.topics[topic] then return false end
    end
  end
  local parts = {epoch}
  for i, topic in ipairs(topics) do
    parts[i + 1] = call('HGET', state, 't:' .. topic) or '0'
  end
  return table.concat(parts, '.')
end

-- Gives nothing if the slot is empty or counts another value.
local function count(slot, value)
  local number, counted = string.match(call('HGET', counts, slot) or '', '^(%S+) (.*)$')
  return counted == value and number
end

local function setCount(slot, value, number)
  call('HSET', counts, slot, string.format('%d ', number) .. value)
end

local function loadRecounts()
  return cjson.decode(call('HGET', state, 'recounts') or '{}')
end

local function saveRecounts(recounts)
  call('HSET', state, 'recounts', cjson.encode(recounts))
end

local function add(slot, value, delta, recounts)
  local number = count(slot, value)
  if number then setCount(slot, value, number + delta) else call('HDEL', counts, slot) end
  for ticket, recount in pairs(recounts) do
    if recount.slot == slot then
      recount.since = recount.since + delta
      if recount.value ~= value then recounts[ticket] = nil end
    end
  end
end

local operations = {}

-- slot (empty for none), value, topics...
function operations.read()
  local current = version({unpack(ARGV, 5)})
  local reply = {current or '', current and ARGV[3] ~= '' and count(ARGV[3], ARGV[4]) or ''}
  local time = next(marks) and now()
  for writer, mark in pairs(marks) do
    if mark.due <= time then table.insert(reply, writer) end
  end
  return reply
end

-- writer, patience in milliseconds, topics...
function operations.mark()
  local topics = {}
  for i = 5, #ARGV do topics[ARGV[i]] = 1 end
  marks[ARGV[3]] = {due = now() + ARGV[4], topics = topics}
  saveMarks()
  return 1
end

-- writer, whether the deltas are known, (slot, value, delta)...
function operations.finish()
  local mark = marks[ARGV[3]]
  if mark and ARGV[4] == 'true' then
    for topic in pairs(mark.topics) do
      if topic == '*' then renewAll() else call('HINCRBY', state, 't:' .. topic, 1) end
    end
    local recounts = loadRecounts()
    local recounting = next(recounts)
    for i = 5, #ARGV, 3 do add(ARGV[i], ARGV[i + 1], ARGV[i + 2], recounts) end
    if recounting then saveRecounts(recounts) end
  else
    forgetAll()
  end
  -- Last, since Redis does not undo a script that fails halfway.
  marks[ARGV[3]] = nil
  saveMarks()
  return 1
end

-- writers...
function operations.clear()
  local cleared = 0
  for i = 3, #ARGV do
    if marks[ARGV[i]] then cleared = cleared + 1 end
    marks[ARGV[i]] = nil
  end
  if cleared > 0 then
    forgetAll()
    saveMarks()
  end
  return cleared
end

-- topic, version, slot, value, count
function operations.setCount()
  if version({ARGV[3]}) ~= ARGV[4] then return 0 end
  setCount(ARGV[5], ARGV[6], ARGV[7])
  return 1
end

-- topic, version, slot, value; the token becomes the ticket
function operations.beginCount()
  if version({ARGV[3]}) ~= ARGV[4] then return 0 end
  local recounts, time = loadRecounts(), now()
  for ticket, recount in pairs(recounts) do
    if recount.due <= time then recounts[ticket] = nil end
  end
  recounts[token] = {slot = ARGV[5], value = ARGV[6], since = 0, due = time + 3600000}
  saveRecounts(recounts)
  return 1
end

-- ticket, rows
function operations.endCount()
  local recounts = loadRecounts()
  local recount = recounts[ARGV[3]]
  if not recount then return 0 end
  setCount(recount.slot, recount.value, ARGV[4] + recount.since)
  recounts[ARGV[3]] = nil
  saveRecounts(recounts)
  return 1
end

return operations[ARGV[1]]()
