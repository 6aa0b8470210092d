-- Cycles through the keys in the file args[1], as four kinds of visitor.
local visitors = {
  { ["User-Agent"] = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1", ["Accept-Language"] = "en-US,en;q=0.9", Referer = "https://t.co/" },
  { ["User-Agent"] = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36", ["Accept-Language"] = "ko-KR,ko;q=0.9" },
  { ["User-Agent"] = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36", ["Accept-Language"] = "de-DE,de;q=0.9", Referer = "https://www.google.com/" },
  { ["User-Agent"] = "Mozilla/5.0 (X11; Linux x86_64; rv:142.0) Gecko/20100101 Firefox/142.0", ["Accept-Language"] = "fr" },
}
local requests, sent = {}, 0

function init(args)
  local keys = {}
  for key in io.lines(args[1]) do keys[#keys + 1] = key end
  for _, headers in ipairs(visitors) do
    for _, key in ipairs(keys) do requests[#requests + 1] = wrk.format("GET", "/" .. key, headers) end
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
