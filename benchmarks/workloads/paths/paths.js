const SIDE = 32;

function makeMap() {
  const blocked = [];
  let seed = 1;
  for (let y = 0; y < SIDE; y++) {
    blocked.push([]);
    for (let x = 0; x < SIDE; x++) {
      seed = (seed * 75 + 74) % 65537;
      blocked[y].push(seed % 5 === 0);
    }
  }
  return blocked;
}

function visit(blocked, distance, queue, x, y, steps) {
  if (x >= 0 && x < SIDE && y >= 0 && y < SIDE && !blocked[y][x] && distance[y][x] < 0) {
    distance[y][x] = steps;
    queue.push(y * SIDE + x);
  }
}

function pathLength(blocked, fromX, fromY, toX, toY) {
  const distance = Array.from({ length: SIDE }, () => new Array(SIDE).fill(-1));
  const queue = [];
  visit(blocked, distance, queue, fromX, fromY, 0);
  for (const cell of queue) {
    const x = cell % SIDE, y = Math.floor(cell / SIDE);
    const steps = distance[y][x];
    if (x === toX && y === toY) return steps;
    visit(blocked, distance, queue, x + 1, y, steps + 1);
    visit(blocked, distance, queue, x - 1, y, steps + 1);
    visit(blocked, distance, queue, x, y + 1, steps + 1);
    visit(blocked, distance, queue, x, y - 1, steps + 1);
  }
  return -1;
}

function Run(size) {
  const blocked = makeMap();
  let total = 0;
  for (let i = 1; i <= size; i++) {
    total += pathLength(blocked, (i * 7) % SIDE, i % 5, (i * 11) % SIDE, SIDE - 1 - (i % 3));
  }
  return total;
}
