local sqrt = math.sqrt

local function make_body(radius, tilt, speed, mass)
  return { x = radius, y = 0, z = tilt, vx = 0, vy = speed, vz = 0, mass = mass }
end

local function advance(bodies, dt)
  for i = 1, #bodies do
    local a = bodies[i]
    for j = i + 1, #bodies do
      local b = bodies[j]
      local dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
      local squared = dx * dx + dy * dy + dz * dz
      local pull = dt / (squared * sqrt(squared))
      local on_a, on_b = b.mass * pull, a.mass * pull
      a.vx = a.vx - dx * on_a
      a.vy = a.vy - dy * on_a
      a.vz = a.vz - dz * on_a
      b.vx = b.vx + dx * on_b
      b.vy = b.vy + dy * on_b
      b.vz = b.vz + dz * on_b
    end
    a.x = a.x + a.vx * dt
    a.y = a.y + a.vy * dt
    a.z = a.z + a.vz * dt
  end
end

function Run(size)
  local bodies = { make_body(0, 0, 0, 100) }
  for n = 1, 5 do
    bodies[#bodies + 1] = make_body(n * 4, n / 10, 5 / sqrt(n), n / 100)
  end
  for _ = 1, size do advance(bodies, 0.01) end
  local total = 0
  for _, body in ipairs(bodies) do total = total + body.x + body.y + body.z end
  return total
end
