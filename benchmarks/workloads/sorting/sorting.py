def sort(items, low, high):
    if low >= high:
        return
    pivot, i, j = items[(low + high) // 2], low, high
    while i <= j:
        while items[i] < pivot:
            i += 1
        while items[j] > pivot:
            j -= 1
        if i <= j:
            items[i], items[j] = items[j], items[i]
            i += 1
            j -= 1
    sort(items, low, j)
    sort(items, i, high)


def Run(size):
    seed, total = 1, 0
    for _ in range(10):
        items = []
        for _ in range(size):
            seed = seed * 16807 % 2147483647
            items.append(seed % 1000000)
        sort(items, 0, size - 1)
        for item in items:
            total = (total * 31 + item) % 1000003
    return total
