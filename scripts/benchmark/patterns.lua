-- Asks for args[1] with a new number in the place of each %d, or else for the same path every time.
local headers = { ["User-Agent"] = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36" }
local template, sent

function init(args)
  template, sent = wrk.format("GET", args[1], headers), os.time() % 100000 * 10000000
end

function request()
  sent = sent + 1
  return string.format(template, sent)
end
