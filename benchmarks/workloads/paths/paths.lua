local floor = math.floor
local SIDE = 32

local function make_map()
  local blocked, seed = {}, 1
  for y = 1, SIDE do
    blocked[y] = {}
    for x = 1, SIDE do
      seed = (seed * 75 + 74) % 65537
      blocked[y][x] = seed % 5 == 0
    end
  end
  return blocked
end

local function visit(blocked, distance, queue, x, y, steps)
  if x >= 1 and x <= SIDE and y >= 1 and y <= SIDE then
    if not blocked[y][x] and distance[y][x] < 0 then
      distance[y][x] = steps
      queue[#queue + 1] = y * SIDE + x - 1
    end
  end
end

local function path_length(blocked, from_x, from_y, to_x, to_y)
  local distance = {}
  for y = 1, SIDE do
    local row = {}
    for x = 1, SIDE do row[x] = -1 end
    distance[y] = row
  end
  local queue = {}
  visit(blocked, distance, queue, from_x, from_y, 0)
  local head = 1
  while head <= #queue do
    local x, y = queue[head] % SIDE + 1, floor(queue[head] / SIDE)
    local steps = distance[y][x]
    if x == to_x and y == to_y then return steps end
    head = head + 1
    visit(blocked, distance, queue, x + 1, y, steps + 1)
    visit(blocked, distance, queue, x - 1, y, steps + 1)
    visit(blocked, distance, queue, x, y + 1, steps + 1)
    visit(blocked, distance, queue, x, y - 1, steps + 1)
  end
  return -1
end

function Run(size)
  local blocked = make_map()
  local total = 0
  for i = 1, size do
    total = total + path_length(blocked, i * 7 % SIDE + 1, i % 5 + 1, i * 11 % SIDE + 1, SIDE - i % 3)
  end
  return total
end
