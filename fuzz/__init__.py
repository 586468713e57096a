"""A differential fuzzer for Orthant; `python3 -m fuzz --help` lists its commands.

A *program* is one seeded kernel with its inputs. It travels through these modules:

    builder, shapes, freeform, storage   draw a `tree.Kernel`
    intervals, safety, inputs            keep the inputs on which it has no undefined behaviour
    render, driver.c                     turn a batch of programs into an executable
    config, check                        build it with and without the plugin, and compare
    shrink, reproducer, tally            report

`campaign` runs that loop; `csmith` and `stress` do the same for other people's generators.
"""
