"""The lit configuration. `--param plugin=PATH` tests a plugin other than the release build."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
lit_config = globals()["lit_config"]

tests = Path(__file__).parent
root = tests.parent
plugin = Path(lit_config.params.get("plugin", root / "target/release/liborthant.so")).resolve()
llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
llvm_tools = subprocess.check_output([llvm_config, "--bindir"], text=True).strip()

llvm = subprocess.check_output([llvm_config, "--version"], text=True).split(".")[0]

config.name = "Orthant"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".rs", ".test"]
config.excludes = ["support", "Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = lit_config.params.get("output", str(root / "target/lit"))
# conda-forge keeps FileCheck apart, and LLVM 19 has another name for flang.
aliases = Path(config.test_exec_root, f"tools-{llvm}")
aliases.mkdir(parents=True, exist_ok=True)
if Path(llvm_tools, "flang-new").exists() and not (aliases / "flang").is_symlink():
    (aliases / "flang").symlink_to(Path(llvm_tools, "flang-new"))
folders = os.pathsep.join([llvm_tools, f"{llvm_tools}/../libexec/llvm", str(aliases)])
config.environment["PATH"] = os.pathsep.join([folders, os.environ["PATH"]])
config.available_features.update(f"llvm-{own}+" for own in range(19, int(llvm) + 1))
if shutil.which("flang", path=folders):
    config.available_features.add("flang")
config.environment["ORTHANT_PLUGIN"] = str(plugin)
config.environment["ORTHANT_FAULTS_ARE_FATAL"] = "1"
for name in ["HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "LLVM_CONFIG"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]


# rustc can host the plugin only if its LLVM is of the same version and a shared library.
def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


if shutil.which("rustc") and f"LLVM version: {llvm}." in output_of("rustc", "-vV"):
    rustc = Path(output_of("rustc", "--print=sysroot"), "bin/rustc")
    if "libLLVM" in output_of("ldd", str(rustc)):
        config.available_features.add("rustc")
if shutil.which("dpkg-shlibdeps"):
    config.available_features.add("dpkg")
if "__FMA__" in output_of(f"{llvm_tools}/clang", "-march=native", "-dM", "-E", "-xc", os.devnull):
    config.available_features.add("fma")

# Debian installs libomp for one version of LLVM at a time, and it serves all.
if not any(Path(llvm_tools).parent.glob("lib/libomp.so")):
    for library in Path("/usr/lib").glob("llvm-*/lib/libomp.so"):
        for file in [library, *library.parent.glob("clang/*/include/omp.h")]:
            if not (aliases / file.name).is_symlink():
                (aliases / file.name).symlink_to(file)
        config.environment.update(LIBRARY_PATH=str(aliases), CPATH=str(aliases))

# Compilers before 22 read -mllvm before they load a pass plugin.
load_early = f"-Xclang -load -Xclang {plugin}" * (llvm != "22")
# LLVM is built without assertions, so every run has the verifier on.
with_plugin = (
    f"{load_early} -fpass-plugin={plugin} -fverify-intermediate-code -I{tests / 'support'}"
)
to_ssa = f"-O2 -Xclang -disable-llvm-passes -g -fno-discard-value-names -I{tests / 'support'}"
config.substitutions += [
    # Shorthands for a test whose subject is the function `kernel`. They use the ones below.
    (
        "%model",
        "%frontend %s | %opt -passes='mem2reg,print<orthant>' -orthant-only=kernel -disable-output 2>&1",
    ),
    ("%forced", "%same_output %s --options 'force;only=kernel'"),
    ("%maximal", "%same_output %s --options 'force;only=kernel;expand=maximal'"),
    ("%check_trace", "FileCheck %s --implicit-check-not=kernel:"),
    ("%aarch64", f"{sys.executable} {tests / 'support/same_output.py'} %t %s --aarch64"),
    ("%load_early_flang", load_early.replace("-Xclang", "-Xflang")),
    ("%load_early", load_early),
    ("%llvm", llvm),
    ("%suffix", "" if llvm == "22" else f"-{llvm}"),
    ("%plugin", str(plugin)),
    ("%root", str(root)),
    ("%python", sys.executable),
    ("%opt", f"opt -load-pass-plugin={plugin} -verify-each"),
    ("%clangxx", f"clang++ -std=c++20 {with_plugin}"),
    ("%clang", f"clang {with_plugin}"),
    ("%frontend", f"clang {to_ssa} -S -emit-llvm -o -"),
    ("%inputs", str(tests / "hosts/Inputs")),
    ("%ran_optimized", f"FileCheck {tests / 'hosts/Inputs/ran.check'}"),
    ("%install", str(tests / "package/Inputs/install")),
    # Moves the rest of the test into an empty folder outside the checkout.
    ("%leave_checkout", """cd "$(mktemp -d)" && trap "rm -rf '$PWD'" EXIT"""),
    ("%same_output", f"{sys.executable} {tests / 'support/same_output.py'} %t"),
]
