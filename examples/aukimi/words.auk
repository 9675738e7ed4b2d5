' Counts words with a map, and ranks them with an array of records.

#constant SEPARATORS " ,.;"
#constant SHOWN 4

TYPE Rank
  order AS integer   ' An array of records sorts by the first field.
  word AS string
ENDTYPE

text$ = "The river bends, and the road bends with the river; "
text$ = text$ + "the road ends, and the river goes on."

NewMap counts() AS integer
FOR i = 1 TO CountStringTokens(text$, SEPARATORS)
  INC counts(Lower(GetStringToken(text$, SEPARATORS, i)))
NEXT i

ranking AS Rank[]
entry AS Rank
FOREACH counts()
  entry.order = -counts()
  entry.word = MapKey(counts())
  ranking.insertSorted(entry)
NEXT

FOR i = 0 TO SHOWN - 1
  Console(Left(ranking[i].word + Spaces(8), 8) + ReplaceString(Spaces(-ranking[i].order), " ", "#"))
NEXT i
Console(MapSize(counts()) + " different words")
