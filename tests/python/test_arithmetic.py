"""The references' arithmetic and the executors' are each checked against MPFR and ml_dtypes, never each other."""

import ctypes
import itertools
import math
import operator
import os
from ctypes import c_char_p, c_double, c_int64, c_uint64
from dataclasses import dataclass
from pathlib import Path

import gmpy2
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@dataclass(frozen=True)
class Format:
    name: str
    dtype: type
    padding: int = 0

    @property
    def info(self):
        return ml_dtypes.finfo(self.dtype)

    @property
    def precision(self):
        return self.info.nmant + 1 - self.padding

    def value(self, bits):
        with np.errstate(invalid="ignore"):
            return float(np.array(bits, dtype=f"u{np.dtype(self.dtype).itemsize}").view(self.dtype))

    def context(self, mode):
        lowest = self.info.minexp - self.precision + 2
        return gmpy2.context(
            precision=self.precision, emin=lowest, emax=self.info.maxexp, subnormalize=True, round=MODES[mode]
        )

    def patterns(self):
        """Fields at and beside their extremes, and exponents close enough together for sums to round."""
        fraction_bits, top = self.precision - 1, 2**self.info.nexp - 1
        exponents = (
            st.sampled_from([0, 1, top - 1, top]) | st.integers(0, top) | st.integers(top // 2 - 2, top // 2 + 2)
        )
        fractions = st.sampled_from([0, 1, 2**fraction_bits - 1]) | st.integers(0, 2**fraction_bits - 1)
        fields = st.tuples(st.integers(0, 1), exponents, fractions)
        return fields.map(lambda f: ((f[0] << self.info.nexp | f[1]) << fraction_bits | f[2]) << self.padding)


MODES = {"rn": gmpy2.RoundToNearest, "rz": gmpy2.RoundToZero, "rm": gmpy2.RoundDown, "rp": gmpy2.RoundUp}
F64 = Format("f64", np.float64)
TF32 = Format("tf32", np.float32, padding=13)
SMALL_IEEE = [Format("bf16", ml_dtypes.bfloat16), Format("f16", np.float16), Format("e5m2", ml_dtypes.float8_e5m2)]
IEEE = [F64, Format("f32", np.float32), TF32, *SMALL_IEEE]
WITHOUT_INFINITY = [
    Format("e4m3", ml_dtypes.float8_e4m3fn),
    Format("e3m2", ml_dtypes.float6_e3m2fn),
    Format("e2m3", ml_dtypes.float6_e2m3fn),
    Format("e2m1", ml_dtypes.float4_e2m1fn),
]
OPERATIONS = {
    "add": (2, operator.add),
    "mul": (2, operator.mul),
    "div": (2, operator.truediv),
    "fma": (3, gmpy2.fma),
    "sqrt": (1, gmpy2.sqrt),
    "rint": (1, gmpy2.rint),
}


def each_format(formats):
    return pytest.mark.parametrize("form", formats, ids=lambda form: form.name)


def exactly(value):
    return gmpy2.mpfr(value, 64)


def same(actual, expected):
    return float(actual).hex() == float(expected).hex()


@pytest.fixture(scope="module")
def bridge():
    return ctypes.CDLL(str(Path(os.environ["WARPCHECK_BUILD"], "tests", "arithmetic_bridge.so")))


class Arithmetic:
    """One of the two implementations."""

    def __init__(self, bridge, side):
        self.side, self.bridge = side, bridge

    def call(self, name, result, *arguments):
        function = self.bridge[f"{self.side}_{name}"]
        function.restype = result
        return function(*(c_char_p(a.encode()) if isinstance(a, str) else a for a in arguments))

    def decode(self, form, bits):
        return self.call("decode", c_double, form.name, c_uint64(bits))

    def round(self, form, mode, value):
        return form.value(self.call("encode", c_uint64, form.name, mode, c_double(value)))

    def compute(self, operation, form, mode, *operands):
        return form.value(self.call("compute", c_uint64, operation, form.name, mode, (c_uint64 * 3)(*operands)))


@pytest.fixture(scope="module")
def sides(bridge):
    return [Arithmetic(bridge, side) for side in ("reference", "executor")]


@each_format(SMALL_IEEE + WITHOUT_INFINITY)
def test_every_pattern_decodes_as_in_ml_dtypes(sides, form):
    for bits in range(2**form.info.bits):
        expected = form.value(bits)
        assert all(same(side.decode(form, bits), expected) for side in sides), hex(bits)


@each_format(WITHOUT_INFINITY)
def test_formats_without_infinity_round_and_saturate(sides, form):
    values = sorted({value for bits in range(2**form.info.bits) if (value := form.value(bits)) >= 0})
    for side in sides:
        for below, above in itertools.pairwise(values):
            tie = (below + above) / 2
            assert side.round(form, "rn", tie) == float(form.dtype(tie))
            assert side.round(form, "rn", math.nextafter(tie, 0)) == side.round(form, "rz", tie) == below
            assert side.round(form, "rna", tie) == side.round(form, "rp", math.nextafter(below, math.inf)) == above
            assert side.round(form, "rm", -tie) == -above
        assert side.round(form, "rn", -math.inf) == side.round(form, "rm", -1e9) == -values[-1]


@each_format(IEEE[1:])
@SEEDED
@given(data=st.data(), far=F64.patterns())
def test_rounding_a_double_agrees_with_mpfr(sides, form, data, far):
    bits = data.draw(form.patterns())
    near, beyond = form.value(bits), form.value(bits ^ 1 << form.padding)
    tie = near / 2 + beyond / 2
    for value in (F64.value(far), near, tie, math.nextafter(tie, 0), math.nextafter(tie, math.inf)):
        for mode in MODES:
            expected = form.context(mode).mul(exactly(value), exactly(1))
            assert all(same(side.round(form, mode, value), expected) for side in sides), (value, mode)
    if math.isfinite(tie):
        assert all(same(side.round(form, "rna", tie), max(near, beyond, key=abs)) for side in sides)


@each_format(IEEE)
@SEEDED
@given(data=st.data())
def test_arithmetic_agrees_with_mpfr(sides, form, data):
    drawn = [data.draw(form.patterns()) for _ in range(3)]
    negated_product = sides[0].call(
        "encode", c_uint64, form.name, "rn", c_double(-form.value(drawn[0]) * form.value(drawn[1]))
    )
    for operands in (drawn, [*drawn[:2], negated_product]):
        values = [exactly(form.value(bits)) for bits in operands]
        for name, (arity, function) in OPERATIONS.items():
            for mode in MODES:
                with form.context(mode):
                    expected = function(*values[:arity])
                for side in sides:
                    assert same(side.compute(name, form, mode, *operands), expected), (side.side, name, mode, values)


@each_format(IEEE)
@SEEDED
@given(digits=st.integers(0, 2**55), shift=st.integers(0, 63), nudge=st.integers(-1, 1))
def test_conversion_from_integers_agrees_with_mpfr(sides, form, digits, shift, nudge):
    bits = ((digits << shift) + nudge) % 2**64
    for source, value in (("u64", bits), ("s64", c_int64(bits).value)):
        for mode in MODES:
            expected = form.context(mode).mul(exactly(value), exactly(1))
            assert all(same(side.compute(source, form, mode, bits), expected) for side in sides), (value, mode)


@SEEDED
@given(value=st.floats(allow_nan=False) | st.integers(-(2**65), 2**65).map(lambda halves: halves / 2))
def test_conversion_to_an_integer_rounds_and_saturates(sides, value):
    for mode, function in {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}.items():
        expected = min(function(max(-(2**63), min(value, 2**63))), 2**63 - 1)
        assert all(side.call("to_s64", c_int64, mode, c_double(value)) == expected for side in sides), mode


def normal_cdf(x):
    return gmpy2.erfc(-x / gmpy2.sqrt(2)) / 2


def bessel(order, x):
    return sum((x / 2) ** (2 * k + order) / (gmpy2.fac(k) * gmpy2.fac(k + order)) for k in range(300))


def special(bridge, name, x):
    parts = (c_double * 2)()
    bridge.reference_special(name.encode(), c_double(x), parts)
    return gmpy2.mpfr(parts[0]) + parts[1]


# A sixteenth of a double's last place, or better.
ACCURACY = 2.0**-57
FUNCTIONS = {
    "sinpi": (1e6, lambda x: gmpy2.sin(gmpy2.const_pi() * x)),
    "cospi": (1e6, lambda x: gmpy2.cos(gmpy2.const_pi() * x)),
    "erfcx": (25, lambda x: gmpy2.exp(x * x) * gmpy2.erfc(x)),
    "normcdf": (35, normal_cdf),
    "i0": (100, lambda x: bessel(0, x)),
    "i1": (100, lambda x: bessel(1, x)),
}
INVERSES = {"erfinv": (-1, 1, gmpy2.erf), "erfcinv": (1e-300, 2, gmpy2.erfc), "normcdfinv": (1e-300, 1, normal_cdf)}


@pytest.mark.parametrize("name", FUNCTIONS)
@settings(SEEDED, max_examples=40)
@given(share=st.floats(1e-6, 1))
def test_special_functions_agree_with_mpfr(bridge, name, share):
    reach, function = FUNCTIONS[name]
    with gmpy2.context(precision=1200):
        for x in (share, -share * reach, share * reach * (40 if name == "erfcx" else 1)):
            expected = function(gmpy2.mpfr(x))
            # MPFR's own pi leaves a trace where a sine is exactly zero.
            assert abs(special(bridge, name, x) - expected) <= ACCURACY * abs(expected) + 1e-320, x


@pytest.mark.parametrize("name", INVERSES)
@settings(SEEDED, max_examples=60)
@given(data=st.data())
def test_inverse_functions_bracket_their_argument(bridge, name, data):
    lowest, highest, forward = INVERSES[name]
    y = data.draw(st.floats(lowest, highest, exclude_min=True, exclude_max=True).filter(lambda y: abs(y) > 1e-290))
    with gmpy2.context(precision=300):
        x = special(bridge, name, y)
        ends = sorted(forward(x + error * x) for error in (-ACCURACY, ACCURACY))
        assert ends[0] <= y <= ends[1]
