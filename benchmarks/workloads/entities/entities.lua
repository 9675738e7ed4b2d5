local abs = math.abs

local Entity = {}
Entity.__index = Entity

function Entity.new(id)
  return setmetatable({
    x = id * 37 % 100, y = id * 61 % 100,
    dx = id % 17 - 8.5, dy = id % 13 - 6.5,
    health = 100, deaths = 0,
  }, Entity)
end

function Entity:move(dt)
  self.x = self.x + self.dx * dt
  self.y = self.y + self.dy * dt
  if self.x < 0 or self.x > 100 then self.dx = -self.dx end
  if self.y < 0 or self.y > 100 then self.dy = -self.dy end
end

function Entity:is_near(other, reach)
  return abs(self.x - other.x) < reach and abs(self.y - other.y) < reach
end

function Entity:hurt(damage)
  self.health = self.health - damage
  if self.health <= 0 then
    self.health = 100
    self.deaths = self.deaths + 1
  end
end

function Run(size)
  local boss = Entity.new(1000)
  local crowd = {}
  for id = 1, 200 do crowd[id] = Entity.new(id) end
  for _ = 1, size do
    boss:move(0.25)
    for _, member in ipairs(crowd) do
      member:move(0.125)
      if member:is_near(boss, 20) then member:hurt(7) end
    end
  end
  local total = 0
  for _, member in ipairs(crowd) do
    total = total + (member.deaths * 100 + member.health + member.x + member.y)
  end
  return total
end
