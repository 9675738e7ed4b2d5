class Entity {
  constructor(id) {
    this.x = (id * 37) % 100;
    this.y = (id * 61) % 100;
    this.dx = (id % 17) - 8.5;
    this.dy = (id % 13) - 6.5;
    this.health = 100;
    this.deaths = 0;
  }

  move(dt) {
    this.x += this.dx * dt;
    this.y += this.dy * dt;
    if (this.x < 0 || this.x > 100) this.dx = -this.dx;
    if (this.y < 0 || this.y > 100) this.dy = -this.dy;
  }

  isNear(other, reach) {
    return Math.abs(this.x - other.x) < reach && Math.abs(this.y - other.y) < reach;
  }

  hurt(damage) {
    this.health -= damage;
    if (this.health <= 0) {
      this.health = 100;
      this.deaths++;
    }
  }
}

function Run(size) {
  const boss = new Entity(1000);
  const crowd = [];
  for (let id = 1; id <= 200; id++) crowd.push(new Entity(id));
  for (let frame = 0; frame < size; frame++) {
    boss.move(0.25);
    for (const member of crowd) {
      member.move(0.125);
      if (member.isNear(boss, 20)) member.hurt(7);
    }
  }
  let total = 0;
  for (const member of crowd) total += member.deaths * 100 + member.health + member.x + member.y;
  return total;
}
