"""A differential fuzzer for Orthant; `python3 -m fuzz --help` lists its commands.

A *program* is one seeded kernel with its inputs. It travels through these modules:

    builder, shapes, freeform, passes      draw a `tree.Kernel`
    sparse                                 or one that skips zeros, and say where those go
    storage, surroundings                  give it rows, homes for its arrays, and a caller
    intervals, safety, inputs, placement   keep the inputs on which it has no undefined behaviour
    render, c_syntax, prelude.h            print a batch of programs as C
    fortran, fortran_syntax                or as Fortran
    config, check, driver.c                build it with and without the plugin, run, and compare
    shrink, reproducer, tally              report

`campaign` runs that loop; `csmith` and `stress` do the same for other people's generators.
"""
