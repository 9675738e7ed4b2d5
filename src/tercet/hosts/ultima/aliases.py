"""Further names of parameters. The manual lists some forms twice, under different names."""

from collections.abc import Container

_OBJECTS = """
Attack Equip GetDistance GetHP GetMaxHP GetName GetNotoriety GetQuantity GetX GetY GetZ Ignore IsNpc
UseObject WaitTargetObject
"""
_ALIASES = {
    **{name: {"objId": "id"} for name in _OBJECTS.split()},
    "Cast": {"spellId": "spellName"},
    "Grab": {"count": "amount", "objId": "id"},
    "Hidden": {"idText": "id"},
    "InJournal": {"str": "pattern"},
    "InJournalBetweenTimes": {"text": "pattern", "maxLinesOrIgnoreCase": "limit"},
    "Journal": {"stringIndex": "index"},
    "MoveItem": {"item": "id", "container": "targetContainer"},
    "ObjAtLayer": {"layerType": "layer"},
    "Set": {"valueStr": "value"},
    "SetJournalLine": {"stringIndex": "index"},
    "UseType": {"objType": "type"},
    "WaitGump": {"value": "triggerId", "trigger1": "triggerId"},
    "WaitMenu": {"menuCaption": "prompt", "elementCaption": "choice"},
}


def aliases_for(command: str, parameters: Container[str]) -> dict[str, str]:
    """Return those that one form of a command has, each with the parameter that it means."""
    known = _ALIASES.get(command.removeprefix("UO."), {})
    return {alias: meant for alias, meant in known.items() if meant in parameters}
