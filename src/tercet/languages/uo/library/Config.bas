# Settings kept in a JSON file. `Include "Config.bas"` finds this unless the script has its own.
Option Explicit On

Module Config
    Private Sub Check(ByVal settings, ByVal caller)
        If JsonKind(settings) <> "object" Then
            Throw "Config." & caller & " needs the settings as a Dictionary"
        End If
    End Sub

    # A copy of the defaults, with each key that the file has put in place of theirs.
    Public Function Load(ByVal fileName, ByVal defaults)
        Check(defaults, "Load")
        Var settings = JsonParse(JsonStringify(defaults))
        Var saved = JsonLoad(fileName, Dictionary())
        If JsonKind(saved) <> "object" Then
            Throw "Config.Load needs " & fileName & " to hold a JSON object, in { and }"
        End If
        For Each entry In saved
            settings.Set(entry.Key(), entry.Value())
        Next
        Return settings
    End Function

    # Write the settings as indented JSON. If that fails, the old file stays whole.
    Public Sub Save(ByVal fileName, ByVal settings)
        Check(settings, "Save")
        JsonSave(fileName, settings)
    End Sub

    # 1 or 0 for a key that holds JSON's true or false, or the fallback if there is no such key.
    Public Function GetFlag(ByVal settings, ByVal key, Optional ByVal fallback = False) As Boolean
        Check(settings, "GetFlag")
        Var flag = settings.Get(key, JsonBoolean(fallback))
        If JsonKind(flag) <> "boolean" Then
            Throw "The setting " & CStr(key) & " must be true or false, not a " & JsonKind(flag)
        End If
        Return flag.Value()
    End Function

    # Store JSON's true or false under a key. Nothing is written until Save.
    Public Sub SetFlag(ByVal settings, ByVal key, ByVal value)
        Check(settings, "SetFlag")
        settings.Set(key, JsonBoolean(value))
    End Sub
End Module
