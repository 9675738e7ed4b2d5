' Keeps the character alive: a potion against poison, a spell when it is urgent, and bandages
' otherwise.
'
'   tercet run healing.bas --world healing.toml --for 60
'   tercet test healing.bas
Option Explicit On

Const BANDAGE = 0x0E21
Const CURE_POTION = 0x0F07
Const URGENT_PERCENT = 40
Const SPELL_MANA = 11

Sub Main()
    AddHandler UO.HitPointsChanged, AddressOf OnHitPoints
    While UO.Dead() = 0
        Treat()
        Wait(250)
    Wend
    Tell("dead")
End Sub

Sub OnHitPoints(ByVal current As Integer, ByVal previous As Integer)
    If previous - current >= 20 Then
        Tell("hit for " & CStr(previous - current))
    End If
End Sub

' Does the one thing that is most needed, and waits until it is done.
Sub Treat()
    Dim percent = 100 * UO.Life / UO.GetMaxHP()
    If UO.Poisoned() And UO.Count(CURE_POTION) > 0 Then
        UO.DeleteJournal()
        UO.UseType(CURE_POTION)
        Finish("potion", "cured")
    ElseIf percent < URGENT_PERCENT And UO.Mana >= SPELL_MANA Then
        UO.DeleteJournal()
        UO.Cast("Greater Heal", self)
        Finish("spell", "healed|fizzles")
    ElseIf percent < 100 And UO.Count(BANDAGE) > 0 Then
        UO.DeleteJournal()
        UO.BandageSelf()
        Finish("bandage", "bandages")
    End If
End Sub

Sub Finish(ByVal remedy As String, ByVal answers As String)
    Try
        Wait Until UO.InJournal(answers) > 0 Timeout 8000
        Tell(remedy)
    Catch
        Tell(remedy & " had no effect")
    End Try
End Sub

Sub Tell(ByVal what As String)
    UO.Print(CStr(Fix(UO.Timer() / 10)) & " s: " & what & ", life " & CStr(UO.Life))
End Sub

' Tests

Sub TestAHealthyCharacterIsLeftAlone()
    Treat()
    AssertEqual(20, UO.Count(BANDAGE))
    AssertEqual(0, UO.World.Calls("Cast"))
End Sub

Sub TestAScratchGetsABandage()
    UO.World.Set("life", 90)
    Treat()
    AssertEqual(100, UO.Life)
    AssertEqual(19, UO.Count(BANDAGE))
End Sub

Sub TestPoisonComesFirst()
    UO.World.Set("life", 20)
    UO.World.Set("poisoned", True)
    Treat()
    AssertFalse(UO.Poisoned())
    AssertEqual(0, UO.World.Calls("Cast"))
End Sub

Sub TestWithNoManaADeepWoundGetsABandage()
    UO.World.Set("life", 20)
    UO.World.Set("mana", 0)
    Treat()
    AssertEqual(45, UO.Life)
End Sub

Sub TestTheAmbushIsSurvived()
    UO.Exec("Main")
    Wait(60000)
    AssertEqual(100, UO.Life)
End Sub
