"""A hint for compiled loops that jump about in arrays larger than the processor's cache.

Numba has no public form of it, so Numba's version is pinned. Without it, a forest takes 1.7 times
as long on 100,000 rows.
"""

from typing import Any

import numba
from llvmlite import ir

_FOR_READING = 0
_KEEP_CLOSE = 3
_DATA = 1


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """`prefetch(array, row)` starts to load ``array[row]``, and does not wait for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        pointer = ir.IntType(8).as_pointer()
        flag = ir.IntType(32)
        offset = builder.mul(arguments[1], builder.extract_value(view.strides, 0))
        address = builder.gep(builder.bitcast(view.data, pointer), [offset])
        form = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], form)
        builder.call(hint, [address, flag(_FOR_READING), flag(_KEEP_CLOSE), flag(_DATA)])

    return numba.void(array, numba.intp), emit
