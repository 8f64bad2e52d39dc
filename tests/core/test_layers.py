"""Imports point one way."""

import ast
from pathlib import Path

import labelsure

# From the top down. A module may import from its own package, and from any line below.
LAYERS = """
    __main__
    cli
    web
    report
    experiments
    live
    labelling aggregation
    campaign
    result holding
    continuation
    engine naming
    policies
    auctions
    audit models paper
    tables
    labels target worker
    money
    arrays codes compiled errors
"""
DEPTH = {name: depth for depth, line in enumerate(LAYERS.splitlines()) for name in line.split()}
ROOT = Path(labelsure.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}
del MODULES["__init__"]  # the public names, from every layer


def imports(module):
    """Those inside functions count too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            package, *path = ".".join(filter(None, [getattr(node, "module", None), alias.name])).split(".")
            if package == "labelsure":
                yield ".".join(path if ".".join(path) in MODULES else path[:-1])


def test_imports_point_down():
    pairs = {(module.partition(".")[0], other.partition(".")[0]) for module in MODULES for other in imports(module)}
    assert ("campaign", "engine") in pairs
    assert [(user, used) for user, used in pairs if user != used and DEPTH.get(used, -1) <= DEPTH[user]] == []
