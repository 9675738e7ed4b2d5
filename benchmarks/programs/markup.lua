local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local tags = {["*"] = "b", ["_"] = "i", ["`"] = "code"}
local function render(text)
  local out, open = {}, {}
  for i = 1, #text do
    local c = text:sub(i, i)
    if c == "<" then out[#out + 1] = "&lt;"
    elseif c == "&" then out[#out + 1] = "&amp;"
    elseif not tags[c] then out[#out + 1] = c
    elseif open[#open] == c then out[#out + 1] = "</" .. tags[table.remove(open)] .. ">"
    else open[#open + 1] = c; out[#out + 1] = "<" .. tags[c] .. ">" end
  end
  while #open > 0 do out[#out + 1] = "</" .. tags[table.remove(open)] .. ">" end
  return table.concat(out)
end
function Work()
  local words = {"*buy*", "_rare_", "`gems`", "a<b", "salt&pepper", "now", "*very_", "cheap"}
  for n = 0, 7999 do
    local line = {}
    for i = 1, 8 do line[i] = words[roll(8) + 1] end
    mix(#render(table.concat(line, " ") .. " #" .. n))
  end
  return sum
end
