# A macro watches the journal: it matches phrases, ignores some speakers, and keeps counts.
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
Function Pieces(ByVal text)
    Var found = List()
    For Var i = 0 To GetWordCount(text, "/") - 1
        found.Add(GetWord(text, i, "/"))
    Next
    Return found
End Function
Function Work()
    Var names = Pieces("Ann/Bram/Cleo/Dov/Esme/Finn")
    Var lines = Pieces("You dig some ORE/That is too far away/You are attacked!/Selling ore, cheap")
    Var phrases = Pieces("ore/too far/attacked"), ignored = Pieces("bram/finn")
    Var counts = Dictionary(), recent = List()
    For Var n = 1 To 50000
        Var line = LCase(names[Roll(6)] & ": " & lines[Roll(4)])
        Var speaker = Left(line, InStr(line, ":") - 1)
        If Not ignored.Contains(speaker) Then
            For Each phrase In phrases
                If InStr(line, phrase) > 0 Then
                    counts.Set(phrase, counts.Get(phrase, 0) + 1)
                    recent.Add(Replace(line, phrase, "***"))
                End If
            Next
            If recent.Count() > 30 Then
                Mix(Len(recent[0]))
                recent.RemoveAt(0)
            End If
        End If
        If n Mod 20 = 0 Then
            Var total = 0
            For Each entry In counts
                total += entry.Value() * Len(entry.Key())
            Next
            Mix(total)
        End If
    Next
    Return G.sum
End Function
