def counter(step):
    count = 0

    def advance():
        nonlocal count
        count += step
        return count

    return advance


def scaler(factor):
    return lambda x: x * factor


def compose(first, second):
    return lambda x: second(first(x))


def each(items, action):
    for item in items:
        action(item)


def Run(size):
    items, total = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3], 0
    for i in range(size):
        advance = counter(i % 5)
        change = compose(scaler(i % 7), lambda x, advance=advance: x + advance())

        def add(item, change=change):
            nonlocal total
            total += change(item)

        each(items, add)
    return total
