function escapeTime(cx, cy) {
  let x = 0, y = 0, turns = 0;
  while (turns < 100 && x * x + y * y <= 4) {
    const nextX = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = nextX;
    turns++;
  }
  return turns;
}

function Run(size) {
  let total = 0;
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      total += escapeTime((3 * column) / size - 2, (3 * row) / size - 1.5);
    }
  }
  return total;
}
