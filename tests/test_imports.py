"""import-linter finds circles among siblings. This finds those that pass through an `__init__.py`."""

import grimp


def circles_through_packages(graph):
    packages = [module for module in graph.modules if graph.find_children(module)]
    imports = [(one, other) for one in packages for other in graph.find_modules_directly_imported_by(one)]
    return [(package, module) for package, module in imports if graph.chain_exists(module, package)]


def test_nothing_that_a_package_imports_imports_it_back():
    graph = grimp.build_graph("hcb", "verify", cache_dir=None)
    assert circles_through_packages(graph) == []
    graph.add_import(importer="hcb.errors", imported="hcb")
    assert ("hcb", "hcb.errors") in circles_through_packages(graph)
