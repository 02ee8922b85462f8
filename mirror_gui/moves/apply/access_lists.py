"""A file's access list and like attributes, which each system keeps in a way of its own."""

import ctypes
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

if sys.platform == "linux":

    def read(path: Path) -> dict[str, str]:
        """By name, in hexadecimal. Here an access list is one of the extended attributes."""
        try:
            return {name: os.getxattr(path, name).hex() for name in os.listxattr(path)}
        except OSError:
            return {}

    def write(path: Path, attributes: Mapping[str, str]) -> None:
        for name in read(path).keys() - attributes.keys():
            with suppress(OSError):
                os.removexattr(path, name)  # inherited from the folder
        for name, value in attributes.items():
            with suppress(OSError):
                os.setxattr(path, name, bytes.fromhex(value))

elif sys.platform == "win32":
    _DACL = 4
    _KEPT_FLAGS = 0x2006  # hidden, system, not indexed

    def read(path: Path) -> dict[str, str]:
        get, size = ctypes.windll.advapi32.GetFileSecurityW, ctypes.c_ulong()
        get(str(path), _DACL, None, 0, ctypes.byref(size))
        descriptor = ctypes.create_string_buffer(size.value)
        found = {"flags": f"{path.stat().st_file_attributes & _KEPT_FLAGS:x}"}
        if size.value and get(str(path), _DACL, descriptor, size, ctypes.byref(size)):
            found["dacl"] = _entries(descriptor)
        return found

    def write(path: Path, attributes: Mapping[str, str]) -> None:
        api, descriptor = ctypes.windll.advapi32, ctypes.c_void_p()
        convert = api.ConvertStringSecurityDescriptorToSecurityDescriptorW
        wanted = attributes.get("dacl")
        if wanted and wanted != read(path).get("dacl") and convert(wanted, 1, ctypes.byref(descriptor), None):
            api.SetFileSecurityW(str(path), _DACL, descriptor)
            ctypes.windll.kernel32.LocalFree(descriptor)
        if flags := int(attributes.get("flags", "0"), 16):
            ctypes.windll.kernel32.SetFileAttributesW(str(path), path.stat().st_file_attributes | flags)

    def _entries(descriptor: ctypes.Array[ctypes.c_char]) -> str:
        """A descriptor's access list as text, less the mark that Windows sets and clears by itself."""
        text = ctypes.c_wchar_p()
        convert = ctypes.windll.advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW
        if not convert(descriptor, 1, _DACL, ctypes.byref(text), None):
            return ""
        marks, bracket, entries = (text.value or "").partition("(")
        ctypes.windll.kernel32.LocalFree(text)
        return marks.replace("AI", "") + bracket + entries

elif sys.platform == "darwin":
    _EXTENDED = 0x100
    _system = ctypes.CDLL(None)
    _system.acl_get_file.restype = _system.acl_from_text.restype = _system.acl_to_text.restype = (
        ctypes.c_void_p
    )

    def read(path: Path) -> dict[str, str]:
        if not (found := ctypes.c_void_p(_system.acl_get_file(os.fsencode(path), _EXTENDED))):
            return {}
        text = ctypes.c_void_p(_system.acl_to_text(found, None))
        attributes = {"acl": ctypes.string_at(text).hex()} if text else {}
        for each in filter(None, (text, found)):
            _system.acl_free(each)
        return attributes

    def write(path: Path, attributes: Mapping[str, str]) -> None:
        if "acl" in attributes and (
            made := ctypes.c_void_p(_system.acl_from_text(bytes.fromhex(attributes["acl"])))
        ):
            _system.acl_set_file(os.fsencode(path), _EXTENDED, made)
            _system.acl_free(made)

else:

    def read(path: Path) -> dict[str, str]:
        return {}

    def write(path: Path, attributes: Mapping[str, str]) -> None:
        """Other systems keep what a new file inherits from its folder."""
