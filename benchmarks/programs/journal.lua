local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local function pieces(text)
  local found = {}
  for piece in text:gmatch("[^/]+") do found[#found + 1] = piece end
  return found
end
local function contains(list, value)
  for _, each in ipairs(list) do if each == value then return true end end
end
function Work()
  local names = pieces("Ann/Bram/Cleo/Dov/Esme/Finn")
  local lines = pieces("You dig some ORE/That is too far away/You are attacked!/Selling ore, cheap")
  local phrases, ignored, counts, recent = pieces("ore/too far/attacked"), pieces("bram/finn"), {}, {}
  for n = 1, 50000 do
    local line = (names[roll(6) + 1] .. ": " .. lines[roll(4) + 1]):lower()
    if not contains(ignored, line:sub(1, line:find(":", 1, true) - 1)) then
      for _, phrase in ipairs(phrases) do
        if line:find(phrase, 1, true) then
          counts[phrase] = (counts[phrase] or 0) + 1
          recent[#recent + 1] = line:gsub(phrase, "***")
        end
      end
      if #recent > 30 then mix(#table.remove(recent, 1)) end
    end
    if n % 20 == 0 then
      local total = 0
      for key, value in pairs(counts) do total = total + value * #key end
      mix(total)
    end
  end
  return sum
end
