"""Finding one kernel in a file of assembly."""

from warpcheck.building.assembly import Assembly

KERNEL = """.visible .entry {name}(
)
{{
\t// begin inline asm
\t{{add.f16 %rs1, %rs2, %rs3;
}}
\t// end inline asm
\tret;
}}"""


def test_a_brace_in_inline_assembly_does_not_end_a_kernel(tmp_path):
    kernels = {name: KERNEL.format(name=name) for name in ("first", "second")}
    path = tmp_path / "two.ptx"
    path.write_text("\n".join(kernels.values()) + "\n")
    assert Assembly(path).functions == kernels
