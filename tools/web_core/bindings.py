"""Writes the TypeScript through which the web package reads the core's rows and calls its kernels."""

import inspect
import re
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from pratfall.maths.records import Row
from pratfall.maths.vectors import Vec
from web_core.compiler import parameters_of, returns_float

# Fields for what the web package does not have.
UNUSED = {"told", "far_motion", "route", "face", "gauges", "arm_poses", "arms", "pick"}
HEADER = """// Written by tools/build_web_core.py. The Python classes of these names say what each field is.
import type { Vec } from "../maths.js";
import * as field from "./fields.js";
import { exported } from "./instance.js";
"""


def bindings(kernels: Sequence[Any], more_rows: Sequence[type[Row]]) -> str:
    rows: dict[type[Row], str] = {}
    for kind in (*(each for kernel in kernels for each in parameters_of(kernel).values()), *more_rows):
        if issubclass(kind, Row):
            _describe(kind, rows)
    return "\n".join([HEADER, *rows.values(), *map(_call, kernels)])


def _describe(row: type[Row], found: dict[type[Row], str]) -> None:
    """After the rows that are within it."""
    lines = []
    for name, hint in inspect.get_annotations(row).items():
        dtype, offset = row.dtype.fields[name]
        if name in UNUSED or (name == "steering" and dtype.names):
            continue
        if dtype.base.names:
            inner = get_args(get_args(hint)[0])[0] if dtype.shape else hint
            _describe(inner, found)
            kind = f"rows({inner.__name__}, {dtype.shape[0]}, " if dtype.shape else f"row({inner.__name__}, "
        else:
            kind = _plain_field(dtype)
        lines.append(f"  {_camel(name)}: field.{kind}{offset}),\n")
    name = row.__name__
    found[row] = (
        f"export const {name} = field.rowOf({row.dtype.itemsize}, {{\n{''.join(lines)}}});\n"
        f"export interface {name} extends InstanceType<typeof {name}> {{}}\n"
    )


def _plain_field(dtype: np.dtype) -> str:
    element = f"{dtype.base.kind}{8 * dtype.base.itemsize}"
    if dtype.base.kind == "f" and dtype.shape in ((3,), (4,)):
        return f'{"vector" if dtype.shape == (3,) else "rotation"}("{element}", '
    if dtype.shape:
        return f'numbers("{element}", {int(np.prod(dtype.shape))}, '
    return {"b8": "flag(", "i64": "long("}.get(element, f'number("{element}", ')


def _call(kernel: Any) -> str:
    taken, given = [], []
    for name, kind in ((_camel(name), kind) for name, kind in parameters_of(kernel).items()):
        taken.append(f"{name}: {'number' if kind in (float, int) else kind.__name__}")
        parts = (".x", ".y", ".z") if kind is Vec else ("",) if kind in (float, int) else (".at",)
        given += [name + part for part in parts]
    result, ending = ("number", "return ") if returns_float(kernel) else ("void", "")
    return (
        f"export function {_camel(kernel.__name__)}({', '.join(taken)}): {result} {{\n"
        f"  {ending}exported().{kernel.__name__}({', '.join(given)});\n}}\n"
    )


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), name)
