def escape(cx, cy):
    x, y, turns = 0.0, 0.0, 0
    while turns < 100 and x * x + y * y <= 4:
        x, y = x * x - y * y + cx, 2 * x * y + cy
        turns += 1
    return turns


def Run(size):
    total = 0
    for row in range(size):
        for column in range(size):
            total += escape(3 * column / size - 2, 3 * row / size - 1.5)
    return total
