def Run(size):
    syllables = ["an", "bel", "cor", "du", "esh", "fi", "gal", "hom", "ir", "jun", "ka", "lor"]
    counts, seed = {}, 1
    for _ in range(size):
        word = ""
        for _ in range(3):
            seed = (seed * 75 + 74) % 65537
            word += syllables[seed % 12]
        counts[word] = counts.get(word, 0) + 1
    return sum(count * count + len(word) for word, count in counts.items())
