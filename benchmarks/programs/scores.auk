// High scores: records are sorted, inserted in order, and looked up by their first field.
GLOBAL seed = 7, sum = 0
FUNCTION Roll(n)
  seed = (seed * 75 + 74) MOD 65537
ENDFUNCTION seed MOD n
FUNCTION Mix(v)
  sum = (sum * 31 + v) MOD 1000003
ENDFUNCTION
TYPE Score
  points AS integer
  name AS string
ENDTYPE
FUNCTION Work()
  best AS Score[]
  heat AS Score[]
  s AS Score
  FOR race = 1 TO 6000
    heat.length = -1
    FOR i = 0 TO 11
      s.points = Roll(5000) * 12 + i
      s.name = "P" + Str(i)
      heat.insert(s)
    NEXT i
    heat.sort()
    IF best.find(heat[0].points) < 0 THEN best.insertSorted(heat[0])
    IF best.length >= 40 THEN best.remove(Roll(40))
    Mix(heat[5].points + best[0].points + Len(heat[11].name))
  NEXT race
ENDFUNCTION sum
