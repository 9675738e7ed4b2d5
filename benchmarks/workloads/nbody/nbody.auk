' Five moons in orbit round a planet, each pulling on all the others.

TYPE Body
  x, y, z
  vx, vy, vz
  mass
ENDTYPE

FUNCTION MakeBody(radius, tilt, speed, mass)
  b AS Body
  b.x = radius
  b.z = tilt
  b.vy = speed
  b.mass = mass
ENDFUNCTION b

FUNCTION Advance(bodies, dt)
  FOR i = 0 TO bodies.length
    FOR j = i + 1 TO bodies.length
      dx = bodies[i].x - bodies[j].x
      dy = bodies[i].y - bodies[j].y
      dz = bodies[i].z - bodies[j].z
      squared = dx * dx + dy * dy + dz * dz
      pull = dt / (squared * Sqrt(squared))
      onI = bodies[j].mass * pull
      onJ = bodies[i].mass * pull
      DEC bodies[i].vx, dx * onI
      DEC bodies[i].vy, dy * onI
      DEC bodies[i].vz, dz * onI
      INC bodies[j].vx, dx * onJ
      INC bodies[j].vy, dy * onJ
      INC bodies[j].vz, dz * onJ
    NEXT j
    INC bodies[i].x, bodies[i].vx * dt
    INC bodies[i].y, bodies[i].vy * dt
    INC bodies[i].z, bodies[i].vz * dt
  NEXT i
ENDFUNCTION

FUNCTION Run(size)
  bodies AS Body[]
  bodies.insert(MakeBody(0, 0, 0, 100))
  FOR n = 1 TO 5
    bodies.insert(MakeBody(n * 4, n / 10, 5 / Sqrt(n), n / 100))
  NEXT n
  FOR n = 1 TO size
    Advance(bodies, 0.01)
  NEXT n
  total = 0
  FOR n = 0 TO bodies.length
    total = total + bodies[n].x + bodies[n].y + bodies[n].z
  NEXT n
ENDFUNCTION total
