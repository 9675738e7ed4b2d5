// A tile editor: a level is drawn, copied for undo, and flooded through a queue.
GLOBAL seed = 7, sum = 0
FUNCTION Roll(n)
  seed = (seed * 75 + 74) MOD 65537
ENDFUNCTION seed MOD n
FUNCTION Mix(v)
  sum = (sum * 31 + v) MOD 1000003
ENDFUNCTION
TYPE Spot
  x AS integer
  y AS integer
ENDTYPE
GLOBAL tiles AS integer[23, 23]
GLOBAL queue AS Spot[]
FUNCTION Visit(x, y, old, new)
  IF x < 0 OR y < 0 OR x > 23 OR y > 23 THEN EXITFUNCTION
  IF tiles[x, y] <> old THEN EXITFUNCTION
  tiles[x, y] = new
  s AS Spot
  s.x = x : s.y = y
  queue.insert(s)
ENDFUNCTION
FUNCTION Work()
  FOR level = 1 TO 250
    FOR x = 0 TO 23
      FOR y = 0 TO 23
        tiles[x, y] = Roll(5) = 0
      NEXT y
    NEXT x
    undo = tiles
    Visit(12, 12, tiles[12, 12], 2)
    filled = 0
    WHILE queue.length >= 0
      s = queue[0]
      queue.remove(0)
      INC filled
      old = undo[12, 12]
      Visit(s.x + 1, s.y, old, 2) : Visit(s.x - 1, s.y, old, 2)
      Visit(s.x, s.y + 1, old, 2) : Visit(s.x, s.y - 1, old, 2)
    ENDWHILE
    Mix(filled)
  NEXT level
ENDFUNCTION sum
