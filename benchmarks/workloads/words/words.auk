' Counts made-up words in a map, then walks the map.

FUNCTION Run(size)
  syllables = ["an", "bel", "cor", "du", "esh", "fi", "gal", "hom", "ir", "jun", "ka", "lor"]
  NewMap counts()
  seed = 1
  FOR n = 1 TO size
    word$ = ""
    FOR part = 1 TO 3
      seed = (seed * 75 + 74) MOD 65537
      word$ = word$ + syllables[seed MOD 12]
    NEXT part
    counts(word$) = counts(word$) + 1
  NEXT n
  total = 0
  FOREACH counts()
    total = total + counts() * counts() + Len(MapKey(counts()))
  NEXT
ENDFUNCTION total
