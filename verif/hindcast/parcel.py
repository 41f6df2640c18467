"""Sending an object to another process, with the plugin files that it may come from."""

import sys
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any

import cloudpickle

from verif import registry
from verif.errors import PluginError

_LOADING = Lock()
"""A worker's other threads must not meet a plugin that is half loaded."""


def pack(content: Any) -> bytes:
    """An object as bytes that ``unpack`` can open, also where ``--plugin`` files are not."""
    files = {
        name: Path(sys.modules[name].__file__ or "")
        for name in cloudpickle.list_registry_pickle_by_value()
        if name.startswith("verif_plugin_")
    }
    plugins = {
        name: (str(path), path.read_bytes()) for name, path in files.items() if path.is_file()
    }
    try:
        return cloudpickle.dumps((plugins, cloudpickle.dumps(content)))
    except Exception as error:
        raise PluginError(
            f"A forecaster cannot be sent to other processes ({error}). Use --workers 1."
        ) from error


def unpack(parcel: bytes) -> Any:
    """The object in a parcel, after loading the plugins that this process lacks."""
    plugins, content = cloudpickle.loads(parcel)
    with _LOADING:
        for name, (path, source) in plugins.items():
            if name not in sys.modules:
                module = sys.modules[name] = ModuleType(name)
                module.__file__ = path
                exec(compile(source, path, "exec"), vars(module))
                registry.register(module, path)
    return cloudpickle.loads(content)
