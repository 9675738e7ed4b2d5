def Run(size):
    names = ["ore", "log", "hide", "cloth", "arrow", "potion", "scroll", "gem"]
    amounts, sold, seed = {}, dict.fromkeys(names, 0), 1
    for i in range(size):
        seed = seed * 16807 % 2147483647
        serial = 1000000 + seed % 5000 * 7919
        amount = amounts.get(serial)
        if amount is None:
            amounts[serial] = 1
        elif amount < 20:
            amounts[serial] = amount + i % 7
        else:
            sold[names[serial % 8]] += amount
            del amounts[serial]
    return sum(amounts.values()) + sum(sold[name] * i for i, name in enumerate(names, 1))
