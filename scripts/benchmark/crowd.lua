-- Clicks as the crowd whose files are in the folder args[1], with the random seed args[2]. See crowd.go.
local starts, people, endings = {}, {}, {}

local function logUniform(list)
  return list[math.floor((#list + 1) ^ math.random())]
end

function init(args)
  math.randomseed(tonumber(args[2]))
  for key in io.lines(args[1] .. "/keys") do
    starts[#starts + 1] = "GET /" .. key .. " HTTP/1.1\r\nHost: " .. wrk.headers["Host"] .. "\r\n"
  end
  for headers in io.lines(args[1] .. "/people") do people[#people + 1] = headers:gsub("|", "\r\n") end
  for referrer in io.lines(args[1] .. "/referrers") do
    endings[#endings + 1] = referrer == "" and "\r\n" or "Referer: " .. referrer .. "\r\n\r\n"
  end
end

function request()
  return logUniform(starts) .. people[math.random(#people)] .. logUniform(endings)
end
