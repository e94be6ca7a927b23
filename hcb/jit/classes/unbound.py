"""Reading a variable that has no value raises in Python. numba would read it as 0."""

from typing import Any

from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks

from hcb.jit.classes import guards
from hcb.jit.classes.editor import Editor, reads


def guard_unbound(editor: Editor) -> None:
    """Give each variable that may be read too early a flag, which says whether it has been assigned."""
    blocks = editor.function.blocks
    entry = blocks[min(blocks)]
    flags = {name: entry.scope.redefine("assigned", entry.loc) for name in sorted(_read_early(blocks))}

    def mark(flag: Any, value: bool) -> Any:
        return ir.Assign(ir.Const(value, flag.loc), flag, flag.loc)

    def watch(statement: Any) -> Any:
        for variable in reads(statement):
            if variable.name in flags:
                editor.assign(editor.call(guards.assigned, flags[variable.name]))
        if isinstance(statement, ir.Assign) and statement.target.name in flags:
            editor.body.append(mark(flags[statement.target.name], True))
        return statement

    editor.edit(watch)
    entry.body[:0] = [mark(flag, False) for flag in flags.values()]


def _read_early(blocks: dict[int, Any]) -> set[str]:
    """The user's variables that some path reads before it assigns them."""
    graph, needed = compute_cfg_from_blocks(blocks), {label: set[str]() for label in blocks}
    before = None
    while before != (before := sum(map(len, needed.values()))):
        for label, block in reversed(blocks.items()):
            names = {name for following, _ in graph.successors(label) for name in needed[following]}
            for statement in reversed(block.body):
                if isinstance(statement, ir.Assign):
                    names.discard(statement.target.name)
                names.update(variable.name for variable in reads(statement))
            needed[label] = names
    return {name for name in needed[min(blocks)] if not name.startswith("$")}
