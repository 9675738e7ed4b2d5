def fib(n):
    if n < 2:
        return n
    return fib(n - 1) + fib(n - 2)


def Run(size):
    total = 0
    for i in range(1, size + 1):
        total += fib(12 + i % 10)
    return total
