# Python has no references to variables, so these functions return tuples.


def draw(limit, seed):
    seed = (seed * 75 + 74) % 65537
    return seed, seed % limit


def order(low, high):
    return (high, low) if low > high else (low, high)


def tally(value, total, most):
    return total + value, value if value > most else most


def Run(size):
    seed, total, most = 1, 0, 0
    for _ in range(size):
        seed, a = draw(1000, seed)
        seed, b = draw(1000, seed)
        seed, c = draw(1000, seed)
        a, b = order(a, b)
        b, c = order(b, c)
        a, b = order(a, b)
        total, most = tally(b, total, most)
    return total + most
