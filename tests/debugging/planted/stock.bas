' Its bug: `Restock` halves `Limits.Floor`, which all the shelves share, so the last has no such bin.
Include "tally.bas"
Module Limits
  Public Var Floor = 4
End Module
Class Shelf
  Public Count As Integer
End Class
Function Holding(count)
  Var made = New Shelf()
  made.Count = count
  Return made
End Function
Function Restock(one)
  Var Short = Limits.Floor - one.Count
  If Short > 0 Then
    Limits.Floor = Int(Limits.Floor / 2)
  End If
  Return Tally(one.Count, Limits.Floor)
End Function
Sub Main()
  Dim Shelves[2]
  Shelves[0] = Holding(3)
  Shelves[1] = Holding(1)
  Shelves[2] = Holding(0)
  Var Total = 0
  For Var I = 0 To 2
    Total = Total + Restock(Shelves[I])
    UO.Print("shelf " & CStr(I))
  Next
End Sub
