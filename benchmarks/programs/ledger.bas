# A shop's books: structures in a growing array, ByRef totals, and padded lines.
Module G
    Public Var seed = 7
    Public Var sum = 0
End Module
Function Roll(ByVal n)
    G.seed = (G.seed * 75 + 74) Mod 65537
    Return G.seed Mod n
End Function
Sub Mix(ByVal v)
    G.sum = (G.sum * 31 + v) Mod 1000003
End Sub
Structure Sale
    Public Item As String
    Public Kind As Integer
    Public Pence As Integer
End Structure
Sub Tally(ByVal s As Sale, ByRef income, ByRef costs)
    Select Case s.Kind
        Case 0, 1
            income += s.Pence
        Case 2
            costs += s.Pence
        Case Else
            costs += 1
    End Select
End Sub
Sub AddLine(ByRef page, ByVal label, ByVal pence)
    page &= Left(label & Space(10), 10) & Right("00000" & CStr(pence), 6) & ";"
End Sub
Function Work()
    For Var day = 1 To 1500
        Dim sales[-1]
        For Var i = 0 To 39
            Dim s As Sale
            s.Item = "lot" & Hex(Roll(300))
            s.Kind = Roll(4)
            s.Pence = Roll(900)
            ReDim Preserve sales[i]
            sales[i] = s
        Next
        Var income = 0, costs = 0, page = ""
        For Each one In sales
            Tally(one, income, costs)
            If one.Pence > 450 Then
                AddLine(page, one.Item, one.Pence)
            End If
        Next
        Mix(income + costs * 2 + Len(page))
    Next
    Return G.sum
End Function
