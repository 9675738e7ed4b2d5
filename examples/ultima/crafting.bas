' A smith's day: fetch ingots from the bank, walk to the anvil, make daggers through the crafting
' gump, and bank them. Run it with:  tercet run crafting.bas --world crafting.toml
Option Explicit On

Const INGOT = 0x1BF2
Const DAGGER = 0x0F52
Const HAMMER = 0x13E3
Const INGOTS_EACH = 3
Const LOAD = 15

Enum Button
    Bladed = 22
    MakeDagger = 16
End Enum

Sub Main()
    Var made = 0
    Do
        OpenBank()
        made += Deposit(DAGGER)
        If Withdraw(INGOT, LOAD) < INGOTS_EACH Then
            Exit Do
        End If
        WalkTo("anvil")
        Var spoilt = 0
        While UO.Count(INGOT) >= INGOTS_EACH
            spoilt += Not Forge()
        Wend
        UO.Print(CStr(UO.Count(DAGGER)) & " made, " & CStr(spoilt) & " spoilt")
    Loop
    UO.Print(CStr(made) & " daggers banked in " & CStr(Int(Timer())) & " seconds")
End Sub

Sub WalkTo(ByVal place)
    If Not UO.NewMoveXY(UO.GetX(place), UO.GetY(place), True, 1, True) Then
        Throw "There is no way to the " & place
    End If
End Sub

Sub OpenBank()
    WalkTo("banker")
    Var asked = Now()
    UO.Say("bank")
    If Not UO.WaitJournalLine(asked, "bank container", 3000) Then
        Throw "The banker does not answer"
    End If
End Sub

' Gives how many went in.
Function Deposit(ByVal kind)
    Var units = UO.Count(kind, -1, backpack)
    For Each item In UO.GetFoundItems()
        UO.MoveItem(item, 0, UO.ObjAtLayer(Bank))
        Wait(600)
    Next
    Return units
End Function

' Tops the backpack up to `wanted`, and gives how many it then holds.
Function Withdraw(ByVal kind, ByVal wanted)
    Var lacking = wanted - UO.Count(kind)
    Var pile = UO.FindType(kind, -1, UO.ObjAtLayer(Bank))
    If pile <> "" And lacking > 0 Then
        UO.Grab(lacking, pile)
        Wait(600)
    End If
    Return UO.Count(kind)
End Function

' Makes one attempt, and tells whether it worked.
Function Forge()
    Var began = Now()
    UO.WaitGump(Button.Bladed, Button.MakeDagger)
    If UO.UseType(HAMMER) = 0 Then
        Throw "There is no hammer"
    End If
    If Not UO.WaitJournalLine(began, "You create|You failed", 10000) Then
        Throw "Nothing came of it"
    End If
    Return UO.GetFoundedTextID() = 0
End Function

Sub TestEveryIngotIsUsedAndEveryDaggerBanked()
    Main()
    AssertEqual(UO.Count(INGOT, -1, "bank") + UO.Count(INGOT) + UO.Count(DAGGER), 0)
    AssertTrue(UO.Count(DAGGER, -1, "bank") > 0)
End Sub

Sub TestTheBankIsShutAtTheAnvil()
    OpenBank()
    WalkTo("anvil")
    AssertEqual(Withdraw(INGOT, LOAD), 0)
End Sub
