' Sends a newcomer three tips, with a pause after each.
Sub Run(who)
    For tip = 1 To 3
        Send(who, "Tip " & CStr(tip))
        UO.Print("sent tip " & CStr(tip))
        Rest(0.2)
    Next
End Sub
