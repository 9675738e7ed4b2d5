local byte, sub = string.byte, string.sub

local function journal(lines)
  local parts = {}
  for i = 1, lines do
    parts[i] = "You see " .. i * 37 .. " gold coins (and " .. i % 9 .. " ingots). "
  end
  return table.concat(parts)
end

local function scan(text, wanted)
  local score, number, start = 0, 0, nil
  for i = 1, #text do
    local code = byte(text, i)
    if (code >= 97 and code <= 122) or (code >= 65 and code <= 90) then
      if not start then start = i end
    elseif start then
      if sub(text, start, i - 1) == wanted then score = score + 10 end
      score = score + 1
      start = nil
    elseif code >= 48 and code <= 57 then
      number = number * 10 + code - 48
    else
      score = score + number
      number = 0
    end
  end
  return score
end

function Run(size)
  local text = journal(50)
  local total = 0
  for _ = 1, size do
    total = (total + scan(text, "gold")) % 1000003
  end
  return total
end
