// Fireworks: sparks are born into a list, fly, and are deleted as it is walked.
GLOBAL seed = 7, sum = 0
FUNCTION Roll(n)
  seed = (seed * 75 + 74) MOD 65537
ENDFUNCTION seed MOD n
FUNCTION Mix(v)
  sum = (sum * 31 + v) MOD 1000003
ENDFUNCTION
TYPE Spark
  x AS float
  y AS float
  dx AS float
  dy AS float
  life AS integer
ENDTYPE
NewList sparks() AS Spark
FUNCTION Work()
  FOR frame = 1 TO 2000
    LastElement(sparks())
    FOR i = 1 TO 16
      AddElement(sparks())
      angle = Roll(628) / 100
      sparks().dx = CosRad(angle) * 3
      sparks().dy = SinRad(angle) * 3
      sparks().life = 5 + Roll(30)
    NEXT i
    FOREACH sparks()
      INC sparks().x, sparks().dx
      INC sparks().y, sparks().dy
      INC sparks().dy, 0.25
      DEC sparks().life
      IF sparks().life = 0 OR Abs(sparks().x) > 60.5 THEN DeleteElement(sparks())
    NEXT
    Mix(ListSize(sparks()))
  NEXT frame
ENDFUNCTION sum
