"""Builds a program with and without the plugin, runs both, and fails if they print different things.

    same_output.py SCRATCH SOURCE [--options LIST] [--ssa] [--arg ARG] [--aarch64] [--qemu CPU]
                   [COMPILER FLAG...]

Prints the remarks and then the optimized program's trace, for FileCheck. `--options` is what
ORTHANT_OPTIONS takes; the clock is off unless it has `choose=measure`, so that a trace does not
depend on timing. With `--ssa`, the plugin sees IR that only mem2reg has run on. With `--qemu`, both
programs run on that emulated processor, which is an x86 one unless they are built for `--aarch64`.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

COMPILERS = {
    ".c": ["clang", "-fverify-intermediate-code"],
    ".ll": ["clang", "-fverify-intermediate-code", "-Wno-override-module"],
    ".cpp": ["clang++", "-fverify-intermediate-code", "-std=c++20"],
    # flang fuses multiply-adds across statements by default, which no reordering keeps.
    ".f90": ["flang", "-ffp-contract=off"],
}


def run(command: list[str], options: str = "") -> subprocess.CompletedProcess[str]:
    environment = {"OMP_NUM_THREADS": "3", **os.environ, "ORTHANT_OPTIONS": options}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)}: exit {done.returncode}\n{done.stderr}")
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("scratch")
    parser.add_argument("source", type=Path)
    parser.add_argument("--options", default="")
    parser.add_argument("--ssa", action="store_true")
    parser.add_argument("--arg", action="append", default=[])
    parser.add_argument("--aarch64", action="store_true")
    parser.add_argument("--qemu")
    args, flags = parser.parse_known_args()
    flags += ["--target=aarch64-linux-gnu", "-static", "-fuse-ld=lld"] * args.aarch64
    emulator = ["qemu-aarch64" if args.aarch64 else "qemu-x86_64", "-cpu", args.qemu] * bool(
        args.qemu
    )
    plugin, options = os.environ["ORTHANT_PLUGIN"], f"trace;choose=model;{args.options}"
    # Bitcode, since LLVM 19 misreads the text of a table with named and numbered labels.
    plain, ours, ir, code = (f"{args.scratch}.{end}" for end in ["plain", "ours", "ll", "bc"])
    compiler = [*COMPILERS[args.source.suffix], "-O3", "-g", f"-I{Path(__file__).parent}", *flags]

    run([*compiler, str(args.source), "-o", plain, "-lm"])
    if args.ssa:
        run(
            [
                *compiler,
                "-Xclang",
                "-disable-llvm-passes",
                "-S",
                "-emit-llvm",
                str(args.source),
                "-o",
                ir,
            ]
        )
        passes = [
            "-passes=mem2reg,orthant",
            "-pass-remarks=orthant",
            "-pass-remarks-missed=orthant",
        ]
        remarks = run(
            ["opt", f"-load-pass-plugin={plugin}", *passes, "-verify-each", ir, "-o", code],
            options,
        )
        run([*compiler, code, "-o", ours, "-lm"])
    else:
        extra = [f"-fpass-plugin={plugin}", "-Rpass=orthant", "-Rpass-missed=orthant"]
        remarks = run([*compiler, *extra, str(args.source), "-o", ours, "-lm"], options)

    expected, actual = (run([*emulator, own, *args.arg]) for own in (plain, ours))
    if not expected.stdout or actual.stdout != expected.stdout:
        sys.exit(f"without the plugin:\n{expected.stdout}\nwith it:\n{actual.stdout}")
    print(*(line for line in remarks.stderr.splitlines() if "remark: " in line), sep="\n")
    print(actual.stderr, end="")


if __name__ == "__main__":
    main()
