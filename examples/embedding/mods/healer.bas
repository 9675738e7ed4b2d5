' Every second, tends whoever is badly hurt.
Sub Tend(ByVal player)
    If player.hp < 10 Then
        UO.Print(player.name & " is healed by " & CStr(player.heal(5)))
    End If
End Sub

Sub Main()
    While True
        Arena.Rest(1)
        For Each player In Arena.Players()
            Tend(player)
        Next
    Wend
End Sub
