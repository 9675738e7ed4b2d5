from math import sqrt


class Body:
    def __init__(self, radius, tilt, speed, mass):
        self.x, self.y, self.z = radius, 0, tilt
        self.vx, self.vy, self.vz = 0, speed, 0
        self.mass = mass


def advance(bodies, dt):
    for i, a in enumerate(bodies):
        for b in bodies[i + 1 :]:
            dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
            squared = dx * dx + dy * dy + dz * dz
            pull = dt / (squared * sqrt(squared))
            on_a, on_b = b.mass * pull, a.mass * pull
            a.vx -= dx * on_a
            a.vy -= dy * on_a
            a.vz -= dz * on_a
            b.vx += dx * on_b
            b.vy += dy * on_b
            b.vz += dz * on_b
        a.x += a.vx * dt
        a.y += a.vy * dt
        a.z += a.vz * dt


def Run(size):
    bodies = [Body(0, 0, 0, 100)]
    bodies += [Body(n * 4, n / 10, 5 / sqrt(n), n / 100) for n in range(1, 6)]
    for _ in range(size):
        advance(bodies, 0.01)
    total = 0
    for body in bodies:
        total = total + body.x + body.y + body.z
    return total
