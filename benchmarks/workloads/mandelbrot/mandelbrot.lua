local function escape(cx, cy)
  local x, y, turns = 0.0, 0.0, 0
  while turns < 100 and x * x + y * y <= 4 do
    x, y = x * x - y * y + cx, 2 * x * y + cy
    turns = turns + 1
  end
  return turns
end

function Run(size)
  local total = 0
  for row = 0, size - 1 do
    for column = 0, size - 1 do
      total = total + escape(3 * column / size - 2, 3 * row / size - 1.5)
    end
  end
  return total
end
