def count_primes(limit):
    prime = [True] * (limit + 1)
    count = 0
    for n in range(2, limit + 1):
        if prime[n]:
            count += 1
            for multiple in range(n + n, limit + 1, n):
                prime[multiple] = False
    return count


def Run(size):
    return sum(count_primes(size + extra) for extra in range(1, 41))
