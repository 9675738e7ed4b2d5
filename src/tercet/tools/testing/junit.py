"""The report in JUnit's XML, which CI services read."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tercet.errors import FatalError
from tercet.source.text import printable
from tercet.tools.testing.running import Verdict


def junit_xml(verdicts: Sequence[Verdict]) -> bytes:
    """An unmet assertion is a failure, and anything else that ends a test is an error."""
    root = Element("testsuites", _totals("tercet", verdicts))
    for file, group in groupby(verdicts, lambda verdict: verdict.file):
        members = list(group)
        suite = SubElement(root, "testsuite", _totals(file, members))
        for _, name, error, output, seconds in members:
            names = {"classname": printable(file), "file": printable(file), "name": printable(name)}
            case = SubElement(suite, "testcase", names, time=f"{seconds:.3f}")
            if error is not None:
                tag = "failure" if isinstance(error, FatalError) else "error"
                SubElement(case, tag, message=str(error)).text = _text([str(error), error.hint])
                SubElement(case, "system-out").text = _text(output)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _totals(name: str, verdicts: Sequence[Verdict]) -> dict[str, str]:
    failures = sum(isinstance(verdict.error, FatalError) for verdict in verdicts)
    return {
        "name": printable(name),
        "tests": str(len(verdicts)),
        "failures": str(failures),
        "errors": str(sum(verdict.error is not None for verdict in verdicts) - failures),
        "time": f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    }


def _text(lines: Iterable[str]) -> str:
    """XML cannot hold control characters, even escaped."""
    return "\n".join(map(printable, lines)).strip("\n")
