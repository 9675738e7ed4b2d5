class Entity:
    def __init__(self, number):
        self.x = number * 37 % 100
        self.y = number * 61 % 100
        self.dx = number % 17 - 8.5
        self.dy = number % 13 - 6.5
        self.health = 100
        self.deaths = 0

    def move(self, dt):
        self.x += self.dx * dt
        self.y += self.dy * dt
        if self.x < 0 or self.x > 100:
            self.dx = -self.dx
        if self.y < 0 or self.y > 100:
            self.dy = -self.dy

    def is_near(self, other, reach):
        return abs(self.x - other.x) < reach and abs(self.y - other.y) < reach

    def hurt(self, damage):
        self.health -= damage
        if self.health <= 0:
            self.health = 100
            self.deaths += 1


def Run(size):
    boss = Entity(1000)
    crowd = [Entity(number) for number in range(1, 201)]
    for _ in range(size):
        boss.move(0.25)
        for member in crowd:
            member.move(0.125)
            if member.is_near(boss, 20):
                member.hurt(7)
    return sum(member.deaths * 100 + member.health + member.x + member.y for member in crowd)
