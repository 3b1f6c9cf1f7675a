"""Imports the law with sensors in it and in what it imports."""

import ast
import hashlib
import importlib.util
import inspect
import marshal
import os
import sys
import zlib
from importlib.machinery import SourceFileLoader

from proofhouse_import_calls import find_import_calls, reads_data
from proofhouse_instrument import Instrumenter
from proofhouse_sensors import LAW_SITES

TOOLS = os.path.dirname(os.path.realpath(__file__)) + os.sep
STANDARD = os.path.dirname(os.path.realpath(ast.__file__)) + os.sep
# Rewriting more than this would take longer than a search: of one file, and of all installed packages together.
MAX_SOURCE = 2**20
MAX_INSTALLED = 2**20


def _is_installed(path):
    return "/site-packages/" in path or "/dist-packages/" in path


def is_foreign(file):
    """Whether a file is Python's own or proofhouse's."""
    path = os.path.realpath(file)
    return file.startswith("<") or path.startswith(TOOLS) or (path.startswith(STANDARD) and not _is_installed(path))


def _is_standard(module):
    try:
        spec = importlib.util.find_spec(module.partition(".")[0])
    except (ImportError, ValueError):
        return False
    return bool(spec and spec.origin) and (not spec.has_location or is_foreign(spec.origin))


class _Loader(SourceFileLoader):
    def __init__(self, name, path, importer):
        super().__init__(name, path)
        self._importer = importer

    def get_code(self, fullname):
        return self._importer.compile(self.path, self.get_data(self.path)) or super().get_code(fullname)


class Importer:
    """A finder for `sys.meta_path`. `unhurried` is a context in which a call's time does not run."""

    def __init__(self, setup, coverage, unhurried):
        self._setup = setup
        self._coverage = coverage
        self._unhurried = unhurried
        self._root = os.path.realpath(os.getcwd()) + os.sep
        self._law_file = os.path.realpath(setup["file"])
        # A comparison of two versions is about the project's own code.
        self._installed_room = 0 if setup.get("observes") else MAX_INSTALLED
        self.sites = []
        # By the callee's node: the call's number, its function's site, the callee's name, and whether it is certain.
        self.import_calls = {}

    def find_spec(self, name, path=None, target=None):
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and type(spec.loader) is SourceFileLoader and not is_foreign(spec.origin):
            spec.loader = _Loader(name, spec.origin, self)
        return spec

    def compile(self, file, source):
        """None for a file that is left as it is."""
        path = os.path.realpath(file)
        if path == self._law_file:
            return self._compile_law(file, source)
        if len(source) > (self._installed_room if _is_installed(path) else MAX_SOURCE):
            return None
        self._installed_room -= len(source) if _is_installed(path) else 0
        name = path[len(self._root) :] if path.startswith(self._root) else path
        has_sites = bool(self._setup.get("observes")) and name != path and not _is_installed(path)
        with self._unhurried():
            try:
                code, outside, inside, sites = self._rewrite(file, name, source, has_sites)
            except (SyntaxError, ValueError, RecursionError):
                return None
        self._coverage.add_module(outside, inside)
        self.sites.extend([site, digest, name, line] for site, digest, line in sites)
        return code

    def _rewrite(self, file, name, source, has_sites):
        key = hashlib.sha256(ascii((sys.version, file, has_sites)).encode() + source).hexdigest()
        cached = os.path.join(self._setup["cache"], key)
        try:
            with open(cached, "rb") as stream:
                return marshal.load(stream)
        except (OSError, EOFError, ValueError):
            pass
        tree = ast.parse(source, file)
        # Ids depend on the file alone, so they are the same in whatever order a later worker loads it.
        words = Instrumenter(LAW_SITES + zlib.crc32(os.fsencode(name)) % 10**9, has_sites).rewrite(tree)
        rewritten = (compile(tree, file, "exec", dont_inherit=True, optimize=0), *words)
        try:
            with open(cached, "wb") as stream:
                marshal.dump(rewritten, stream)
        except OSError:
            pass
        return rewritten

    def _compile_law(self, file, source):
        tree = ast.parse(source, file)
        for node in ast.walk(tree):
            if isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple) and node.test.elts:
                raise SyntaxError(f"Line {node.lineno} asserts a tuple, which is always true. Remove its brackets.")
        calls = find_import_calls(tree, self._setup["name"], _is_standard)
        callees = [node.func for node in calls]
        instrumenter = Instrumenter(0, False, {node: at for at, node in enumerate(calls)})
        words = instrumenter.rewrite(tree)
        self._coverage.add_module(words.outside, words.inside)
        sites = instrumenter.function_sites
        self.import_calls = {
            node: (at, sites.get(within), callee, is_certain)
            for at, (node, (callee, is_certain, within)) in enumerate(zip(callees, calls.values()))
        }
        return compile(tree, file, "exec", dont_inherit=True, optimize=0)

    def load_law(self):
        """Imports it as pytest would a test, and as templates/call-law.py does."""
        file, name = self._setup["file"], self._setup["name"]
        folder, module = os.path.split(file[: -len(".py")])
        while os.path.isfile(os.path.join(folder, "__init__.py")) and folder != os.getcwd():
            folder, package = os.path.split(folder)
            module = f"{package}.{module}"
        sys.path[:] = [folder, os.getcwd(), *(entry for entry in sys.path if entry != TOOLS[:-1]), TOOLS[:-1]]
        sys.meta_path.insert(0, self)
        if "." in module:
            importlib.import_module(module.rpartition(".")[0])
        spec = importlib.util.spec_from_file_location(module, file, loader=_Loader(module, file, self))
        loaded = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(module, loaded)
        spec.loader.exec_module(loaded)
        self.import_calls = {node: call for node, call in self.import_calls.items() if not reads_data(node, loaded)}
        law = getattr(loaded, name, None)
        if not callable(law):
            raise LookupError(f"It defines no function named {name}.")
        if inspect.isgeneratorfunction(law) or inspect.isasyncgenfunction(law):
            raise TypeError(f"{name} is a generator, so a call would check nothing. Remove its yield.")
        return law
