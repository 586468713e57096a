"""Checks exported files with the system's isl, which GCC brings along, and prints a line on each."""

import ctypes
import ctypes.util
import json
import sys
from pathlib import Path

library = ctypes.CDLL(ctypes.util.find_library("isl") or sys.exit("libisl is not installed"))


def isl(name: str, *arguments, result=ctypes.c_void_p):
    function = getattr(library, f"isl_{name}")
    function.restype = result
    answer = function(
        *(ctypes.c_void_p(each) if isinstance(each, int) else each for each in arguments)
    )
    assert answer is not None, f"isl_{name}{arguments} failed"
    return answer


def holds(name: str, *arguments) -> bool:
    return isl(name, *arguments, result=ctypes.c_int) == 1


CONTEXT = isl("ctx_alloc")
INPUT, OUTPUT = ctypes.c_int(2), ctypes.c_int(3)


def read(kind: str, text: str) -> int:
    return isl(f"{kind}_read_from_str", CONTEXT, text.encode())


def check(model: dict) -> str:
    assert model["version"] == 1
    assert all(
        holds("set_is_params", read("set", model[key])) for key in ["context", "assumptions"]
    )
    arrays = {array["name"]: array for array in model["arrays"]}
    timed = isl("union_map_domain", read("union_map", model["schedule"]))
    kinds = set()
    for statement in model["statements"]:
        assert holds("union_set_is_subset", read("union_set", statement["domain"]), timed)
        for access in statement["accesses"]:
            relation = read("map", access["relation"])
            ends = [
                isl("map_get_tuple_name", relation, end, result=ctypes.c_char_p)
                for end in [INPUT, OUTPUT]
            ]
            assert [end.decode() for end in ends] == [statement["name"], access["array"]]
            assert isl("map_dim", relation, OUTPUT, result=ctypes.c_int) == len(
                arrays[access["array"]]["sizes"]
            )
            touched = isl("set_apply", read("set", statement["domain"]), relation)
            assert not holds("set_is_empty", touched)
            kinds.add(access["kind"])
    shapes = (
        name + "".join(f"[{size}]" for size in array["sizes"]) + "(expanded)" * array["expanded"]
        for name, array in sorted(arrays.items())
    )
    return f"{model['function']}: {' '.join(shapes)}; {' '.join(sorted(kinds))}"


for path in sorted(sys.argv[1:]):
    print(check(json.loads(Path(path).read_text())))
