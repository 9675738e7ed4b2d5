function Run(size)
  local syllables = { "an", "bel", "cor", "du", "esh", "fi", "gal", "hom", "ir", "jun", "ka", "lor" }
  local counts, seed = {}, 1
  for _ = 1, size do
    local word = ""
    for _ = 1, 3 do
      seed = (seed * 75 + 74) % 65537
      word = word .. syllables[seed % 12 + 1]
    end
    counts[word] = (counts[word] or 0) + 1
  end
  local total = 0
  for word, count in pairs(counts) do total = total + count * count + #word end
  return total
end
