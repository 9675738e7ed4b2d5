"""Tercet imports most of itself by name, when it is first needed, which PyInstaller cannot see."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

# A host that uses these imports them itself, and they bring large packages along.
_ONLY_IF_IMPORTED = (
    "tercet.cli",
    "tercet.tools.lsp",
    "tercet.tools.repl",
    "tercet.hosts",
    "tercet.freezing",
    "tercet.__",
)

hiddenimports = collect_submodules("tercet", lambda name: not name.startswith(_ONLY_IF_IMPORTED))
# Its most used functions are compiled from their source.
module_collection_mode = "pyz+py"
datas = collect_data_files("tercet")
