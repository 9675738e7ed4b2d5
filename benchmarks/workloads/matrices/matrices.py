def make_matrix(n, shift):
    return [[(i - j + shift) / (i + j + 1) for j in range(n)] for i in range(n)]


def multiply(a, b, n):
    product = []
    for left in a:
        row = []
        for j in range(n):
            total = 0
            for k in range(n):
                total += left[k] * b[k][j]
            row.append(total)
        product.append(row)
    return product


def Run(size):
    total = 0
    for shift in range(1, 5):
        product = multiply(make_matrix(size, shift), make_matrix(size, 7), size)
        for i in range(size):
            total += product[i][i]
    return total
