-- Goes before every script. Redis does not say which command of a script its ACL has denied.
local function call(command, ...)
  local reply = redis.pcall(command, ...)
  if type(reply) == 'table' and reply.err then
    error(reply.err .. ' (the script needs the command ' .. command .. ')', 0)
  end
  return reply
end

