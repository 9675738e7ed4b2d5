FUNCTION Tally(Count, Size)
  Boxes = [1, 1, Count, Count][Size - 1]
  RETURN Boxes
ENDFUNCTION
