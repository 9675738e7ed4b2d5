local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local function encode(value)
  if type(value) == "string" then return '"' .. value:gsub('[%c"\\]', "\\%0") .. '"' end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  if value[1] then
    for i, each in ipairs(value) do parts[i] = encode(each) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, each in pairs(value) do parts[#parts + 1] = encode(key) .. ":" .. encode(each) end
  return "{" .. table.concat(parts, ",") .. "}"
end
local function decode(text, at)
  local first = text:sub(at, at)
  if first == '"' then return text:match('^"([^"]*)"()', at) end
  if first ~= "[" and first ~= "{" then
    local digits, after = text:match("^([-+.%deE]+)()", at)
    return tonumber(digits), after
  end
  local found = {}
  repeat
    local key = #found + 1
    if first == "{" then key, at = decode(text, at + 1) end
    found[key], at = decode(text, at + 1)
  until text:sub(at, at) ~= ","
  return found, at + 1
end
function Work()
  for n = 1, 2500 do
    local route = {}
    for i = 1, 6 do route[i] = roll(5000) end
    local name = "miner" .. roll(50)
    local text = encode({name = name, route = route, weight = roll(400)})
    local back = decode(text, 1)
    mix(#text + #back.name + back.route[4] + back.weight)
  end
  return sum
end
