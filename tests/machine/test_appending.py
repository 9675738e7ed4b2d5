"""A string that is appended to grows in place, wherever it is kept."""

import pytest

import tercet

PROGRAMS = {
    "uo": """
        Var kept = ""
        Class Note
            Public Text As String
        End Class
        Function Build()
            Var own = "", bag = New Note()
            For Var i = 1 To 5000
                {place} &= "ab"
                {place} = {place} & CStr(i Mod 10) & ","
            Next
            Return Len({place})
        End Function""",
    "aukimi": """
        GLOBAL kept = Str("")
        TYPE Note
          Text
        ENDTYPE
        FUNCTION Build()
          own = kept : bag AS Note : bag.Text = kept
          FOR i = 1 TO 5000
            {place} = {place} + "a" + ","
            {place} = {place} + (i MOD 10)
            {place} = {place} + 1
          NEXT
        ENDFUNCTION Len({place})""",
    "scscript": """
        Var kept = "";
        Function Build()() {{
            Var own = "", bag = {{Text: ""}};
            For (Var I = 0; I < 5000; I++) {{
                {place} = {place} + "a" + ",";
                {place} += I % 10;
                {place} += 1;
            }}
            Return Str.Len({place});
        }}""",
}


@pytest.mark.parametrize("backend", ["python", "native"])
@pytest.mark.parametrize("place", ["own", "kept", "bag.Text"])
@pytest.mark.parametrize("language", PROGRAMS)
def test_appending_copies_nothing(language, place, backend):
    with tercet.Engine(backend=backend, limits=tercet.Limits(memory=None)) as engine:
        script = engine.load(engine.compile(PROGRAMS[language].format(place=place), language))
        task = script.start("Build")
        engine.step()
        assert task.result == 20_000
        # Copying the string even once a turn would allocate 50 MB.
        assert script._instance.charged < 10_000_000


@pytest.mark.parametrize("backend", ["python", "native"])
def test_appending_through_by_ref_copies_nothing(backend):
    source = """Sub Grow(ByRef text, ByVal tail)
            text &= tail
        End Sub
        Sub Pass(ByRef text)
            Grow(text, "abcd")
        End Sub
        Function Build()
            Var own = "x"
            Grow(own, own)
            For Var i = 1 To 5000
                Pass(own)
            Next
            Return Len(own)
        End Function"""
    with tercet.Engine(backend=backend, limits=tercet.Limits(memory=None)) as engine:
        script = engine.load(engine.compile(source, "uo"))
        assert script.call("Build") == 20_002
        assert script._instance.charged < 10_000_000
