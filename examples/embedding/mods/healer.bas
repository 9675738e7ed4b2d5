' Counts the blows, and every second tends whoever is badly hurt.
Dim blows = 0

Sub OnHit()
    blows += 1
    If blows Mod 50 = 0 Then
        UO.Print(CStr(blows) & " blows so far")
    End If
End Sub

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
