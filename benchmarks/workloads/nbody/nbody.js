function makeBody(radius, tilt, speed, mass) {
  return { x: radius, y: 0, z: tilt, vx: 0, vy: speed, vz: 0, mass };
}

function advance(bodies, dt) {
  for (let i = 0; i < bodies.length; i++) {
    const a = bodies[i];
    for (let j = i + 1; j < bodies.length; j++) {
      const b = bodies[j];
      const dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
      const squared = dx * dx + dy * dy + dz * dz;
      const pull = dt / (squared * Math.sqrt(squared));
      const onA = b.mass * pull, onB = a.mass * pull;
      a.vx -= dx * onA;
      a.vy -= dy * onA;
      a.vz -= dz * onA;
      b.vx += dx * onB;
      b.vy += dy * onB;
      b.vz += dz * onB;
    }
    a.x += a.vx * dt;
    a.y += a.vy * dt;
    a.z += a.vz * dt;
  }
}

function Run(size) {
  const bodies = [makeBody(0, 0, 0, 100)];
  for (let n = 1; n <= 5; n++) bodies.push(makeBody(n * 4, n / 10, 5 / Math.sqrt(n), n / 100));
  for (let n = 0; n < size; n++) advance(bodies, 0.01);
  let total = 0;
  for (const body of bodies) total = total + body.x + body.y + body.z;
  return total;
}
