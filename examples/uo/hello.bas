# The smallest tour: a function, a loop and a result.
Function Greeting(ByVal name, Optional ByVal title = "traveller") As String
    Return "Well met, " & title & " " & name & "!"
End Function

Sub Main()
    UO.Print(Greeting("Iolo", title:="bard"))
    For Var count = 3 To 1 Step -1
        UO.Print(CStr(count) & "...")
    Next
    Return Greeting("Jaana")
End Sub
