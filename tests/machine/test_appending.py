"""A string that is appended to grows in place, wherever it is kept. So does an Array of uo."""

import pytest

import tercet
from tests.machine.test_library_paths import assert_alike, outcomes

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


PLACES = """Module G
        Public Var kept = ""
    End Module
    Class Note
        Public Text As String
        Public Rows As Variant
        Public Sub Fill()
            For Var i = 0 To 4999
                ReDim Preserve Rows[i]
            Next
        End Sub
    End Class
    Structure Label
        Public Text As String
    End Structure
    Sub Push(ByRef array, ByVal value)
        ReDim Preserve array[GetArrayLength(array)]
        array[GetArrayLength(array) - 1] = value
    End Sub
    Sub Grow(ByRef text, ByVal tail)
        {grow}
    End Sub
    Function Run(count)
        Var bag = New Note(), own = 0
        Dim row[0], tag As Label
        row[0] = ""
        For Var i = 1 To count
            {turn}
        Next
        Return {result}
    End Function"""


def allocated(source, count, backend):
    with tercet.Engine(backend=backend, limits=tercet.Limits(memory=None)) as engine:
        script = engine.load(engine.compile(source, "uo"))
        return script.call("Run", count), script._instance.charged, engine.steps


@pytest.mark.parametrize("backend", ["python", "native"])
@pytest.mark.parametrize("place", ["G.kept", "bag.Text", "row[0]", "tag.Text"])
def test_appending_through_by_ref_to_a_shared_place_copies_nothing(place, backend):
    grow = """If text <> "" And Len(text) > 0 Then
            text = text & "," & ""
        End If
        text &= tail"""
    source = PLACES.format(grow=grow, turn=f'Grow({place}, "abc")', result=place)
    text, size, _ = allocated(source, 5000, backend)
    assert text == ",".join(["abc"] * 5000)
    assert size < 15_000_000


@pytest.mark.parametrize(
    ("grow", "end"),
    [
        ("text &= CStr(Len(text))", "x300"),
        ('text &= "a"\ntext &= CStr(Len(G.kept))', "xa300"),
        ('text &= "a"\nG.kept = "lost"', "xxa"),
        ('text &= "a"\nIf Len(text) > 300 Then\ntext &= "b"\nEnd If', "xab"),
        ('text &= "a"\nThrow "stop"', "xxa"),
        ('text &= "a"\nVar text = "new"', "new"),
    ],
)
def test_a_procedure_sees_no_difference_in_a_long_string_that_it_appends_to(grow, end):
    turn = 'G.kept = String(300, "x")\nTry\nGrow(G.kept, 0)\nCatch\nEnd Try'
    source = PLACES.format(grow=grow, turn=turn, result="G.kept")
    text, _, _ = allocated(source, 1, "python")
    assert text.endswith(end)
    assert text == "new" or text.startswith("x" * 300)


@pytest.mark.parametrize("backend", ["python", "native"])
@pytest.mark.parametrize(
    ("turn", "array"),
    [
        ("ReDim Preserve own[i - 1]", "own"),
        ("ReDim Preserve own[i + 999]\nReDim Preserve own[i - 1]", "own"),
        ("Push(own, i)", "own"),
        ("If i = 1 Then\nbag.Fill()\nEnd If", "bag.Rows"),
    ],
)
def test_redim_preserve_copies_nothing(turn, array, backend):
    source = PLACES.format(grow="", turn=turn, result=f"GetArrayLength({array})")
    length, size, steps = allocated(source, 5000, backend)
    assert length == 5000
    # Copying at each turn would allocate 300 MB, and cost 780,000 steps more.
    assert size < (135_000_000 if "999" in turn else 10_000_000)
    assert steps < (900_000 if "999" in turn else 500_000)


def test_redim_preserve_leaves_each_alias_and_a_refused_array_as_they_were():
    turn = """Var alias = row
        ReDim Preserve row[i]
        row[i] = i
        own += GetArrayLength(alias)
        Try
            ReDim Preserve row[-2]
        Catch
            own += GetArrayLength(row)
        End Try"""
    source = PLACES.format(grow="", turn=turn, result="own")
    rows = [[3], [300], [300]]
    assert_alike(source, "uo", rows)
    assert [result for _, result, _ in outcomes(source, "uo", rows, "auto")] == [
        "15", "90600", "90600",
    ]  # fmt: skip


def test_optimised_code_counts_the_variables_that_only_view_an_array():
    source = """Module G
            Public Var row = 0
            Public Function Grown(ByVal size)
                Var alias = row
                ReDim Preserve row[size]
                Return GetArrayLength(alias)
            End Function
        End Module
        Function Run(count)
            Var total = 0
            For Var i = 0 To count
                total += G.Grown(i Mod 300)
            Next
            Return total
        End Function"""
    rows = [[10], [3000], [3000], [3000]]
    assert_alike(source, "uo", rows)
    assert outcomes(source, "uo", rows[:1], "auto")[0][1] == "55"


def test_a_procedure_that_a_reload_makes_read_its_string_gets_all_of_it():
    turn = 'G.kept = String(300, "x")\nWait(10)\nGrow(G.kept, "a")'
    before, after = (
        PLACES.format(grow=grow, turn=turn, result="Right(G.kept, 4)")
        for grow in ("text &= tail", "text &= CStr(Len(text))")
    )
    with tercet.Engine(clock="virtual") as engine:
        script = engine.load(engine.compile(before, "uo"))
        task = script.start("Run", 1)
        engine.step()
        script.reload(engine.compile(after, "uo"))
        engine.run()
        assert task.result == "x300"
