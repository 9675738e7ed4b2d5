SIDE = 32


def make_map():
    blocked, seed = [], 1
    for y in range(SIDE):
        blocked.append([])
        for _ in range(SIDE):
            seed = (seed * 75 + 74) % 65537
            blocked[y].append(seed % 5 == 0)
    return blocked


def visit(blocked, distance, queue, x, y, steps):
    if 0 <= x < SIDE and 0 <= y < SIDE and not blocked[y][x] and distance[y][x] < 0:
        distance[y][x] = steps
        queue.append(y * SIDE + x)


def path_length(blocked, from_x, from_y, to_x, to_y):
    distance = [[-1] * SIDE for _ in range(SIDE)]
    queue = []
    visit(blocked, distance, queue, from_x, from_y, 0)
    for cell in queue:
        y, x = divmod(cell, SIDE)
        steps = distance[y][x]
        if x == to_x and y == to_y:
            return steps
        visit(blocked, distance, queue, x + 1, y, steps + 1)
        visit(blocked, distance, queue, x - 1, y, steps + 1)
        visit(blocked, distance, queue, x, y + 1, steps + 1)
        visit(blocked, distance, queue, x, y - 1, steps + 1)
    return -1


def Run(size):
    blocked = make_map()
    total = 0
    for i in range(1, size + 1):
        total += path_length(blocked, i * 7 % SIDE, i % 5, i * 11 % SIDE, SIDE - 1 - i % 3)
    return total
