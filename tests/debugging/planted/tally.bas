Function Tally(Count, Size)
  Dim Bins[1]
  Bins[0] = 1
  Bins[1] = 1
  Var Boxes = Bins[Size - 1]
  Return Boxes
End Function
