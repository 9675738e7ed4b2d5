' Reads a journal one character at a time, picking out its words and numbers.

Function Journal(lines)
    Var text = ""
    For Var i = 1 To lines
        text += "You see " + CStr(i * 37) + " gold coins (and " + CStr(i Mod 9) + " ingots). "
    Next
    Return text
End Function

Function Scan(text, wanted)
    Var score = 0
    Var number = 0
    Var start = -1
    For Var i = 0 To Len(text) - 1
        Var code = Asc(Mid(text, i, 1))
        If (code >= 97 And code <= 122) Or (code >= 65 And code <= 90) Then
            If start < 0 Then
                start = i
            End If
        ElseIf start >= 0 Then
            If Mid(text, start, i - start) = wanted Then
                score += 10
            End If
            score += 1
            start = -1
        ElseIf code >= 48 And code <= 57 Then
            number = number * 10 + code - 48
        Else
            score += number
            number = 0
        End If
    Next
    Return score
End Function

Function Run(size)
    Var text = Journal(50)
    Var total = 0
    For Var pass = 1 To size
        total = (total + Scan(text, "gold")) Mod 1000003
    Next
    Return total
End Function
