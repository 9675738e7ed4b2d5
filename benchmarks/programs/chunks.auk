// An endless world: chunks are cached in a map by their coordinates, and the oldest is dropped.
GLOBAL seed = 7, sum = 0
FUNCTION Roll(n)
  seed = (seed * 75 + 74) MOD 65537
ENDFUNCTION seed MOD n
FUNCTION Mix(v)
  sum = (sum * 31 + v) MOD 1000003
ENDFUNCTION
TYPE Chunk
  visits AS integer
  heights AS integer[7]
ENDTYPE
NewMap loaded() AS Chunk
GLOBAL order AS string[]
FUNCTION Height(x, y)
  key$ = Str(Floor(x / 8)) + ":" + Str(y)
  IF NOT FindMapElement(loaded(), key$)
    IF MapSize(loaded()) >= 24
      DeleteMapElement(loaded(), order[0])
      order.remove(0)
    ENDIF
    order.insert(key$)
    FOR i = 0 TO 7
      loaded(key$).heights[i] = Roll(64)
    NEXT i
  ENDIF
  INC loaded().visits
ENDFUNCTION loaded().heights[x MOD 8] + loaded().visits
FUNCTION Work()
  x = 5000 : y = 5000
  FOR walk = 1 TO 100000
    x = x + Roll(7) - 3
    y = y + Roll(3) - 1
    Mix(Height(Abs(x), y))
  NEXT walk
ENDFUNCTION sum
