// Its bug: `Restock` halves `Floor_`, which all the shelves share, so the last has no such bin.
#include "tally.auk"
GLOBAL Floor_ = 4
TYPE Shelf
  Count AS integer
ENDTYPE
FUNCTION Restock(one AS Shelf)
  Short = Floor_ - one.Count
  IF Short > 0 THEN Floor_ = Floor_ DIV 2
ENDFUNCTION Tally(one.Count, Floor_)
FUNCTION Survey()
  LOCAL Shelves AS Shelf[2] : Shelves[0].Count = 3 : Shelves[1].Count = 1
  Total = 0
  FOR I = 0 TO 2
    Total = Total + Restock(Shelves[I])
    Console("shelf " + Str(I))
  NEXT
ENDFUNCTION Total
Console(Survey())
