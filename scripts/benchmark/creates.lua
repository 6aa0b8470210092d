-- Creates a new link with each request. args[1] is the token, and args[2] makes this round's URLs its own.
local headers, prefix, sent

function init(args)
  headers = { Authorization = "Bearer " .. args[1], ["Content-Type"] = "application/json" }
  prefix, sent = '{"url": "https://shop.example/' .. args[2] .. '/', 0
end

function request()
  sent = sent + 1
  return wrk.format("POST", "/api/v1/links", headers, prefix .. sent .. '"}')
end
