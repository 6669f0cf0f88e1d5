"""A model of a CUDA crash: real machine code, planted data, and the dump a driver might write.

A scenario (the *_cases.py files) fills buffers, launches a kernel and states, by arithmetic on
the source's meaning, who is guilty. The interpreter then runs the real SASS, only to get
realistic registers; if it does not fail where the scenario says, generation stops.
No real dump was available, so what a driver might do either way is varied (shape.py).

    binaries      toolchain, libtorch, elf, cubin
    interpreter   sass, memory, launch, lane, opcodes, float_opcodes, collectives, warp
    dump          dump, dump_writer, shape
    staging       scene, failed_assert, bad_access, run_on, failure, expected, recipe
    sets          kernel_set, form_cases, access_forms, torch_set, torch_access,
                  triton_cases, big_cases
"""
