"""Seeded random index arithmetic, as C that both the host compiler and nvcc accept.

No expression has undefined behaviour: signed sums and products go through unsigned types, and
divisors and shift counts are made safe.
"""

from random import Random

TYPES = [f"{sign}int{bits}_t" for bits in (8, 16, 32, 64) for sign in ("", "u")]
WEIGHTED_TYPES = TYPES + ["int32_t", "uint32_t", "int64_t"] * 3
TABLE_LENGTH = 64
# The struct is passed by value. Python packs it as FIELDS_FORMAT.
FIELDS = [
    "int8_t a",
    "uint8_t b",
    "int16_t c",
    "int32_t d",
    "int64_t e",
    "uint16_t f",
    "uint32_t g",
]
FIELDS_FORMAT = "bBhiqHI"
PARAMETERS = "char *out, const char *table, struct fields s, int32_t p, uint32_t q, int64_t r"
PRELUDE = f"""#include <stdint.h>
struct fields {{ {"; ".join(FIELDS)}; }};
#ifdef __CUDACC__
#define KERNEL(name) extern "C" __global__ void name({PARAMETERS})
#define STORE(offset) do {{ out[offset] = 1; return; }} while (0)
#else
struct dim {{ uint32_t x; }} threadIdx, blockIdx, blockDim;
int has_stored;
uint64_t stored_at;
#define KERNEL(name) void name({PARAMETERS})
#define STORE(offset) do {{ has_stored = 1; stored_at = (uint64_t)(offset); return; }} while (0)
#endif
"""


def bits_of(kind):
    return int(kind.removeprefix("u").removeprefix("int").removesuffix("_t"))


class Kernel:
    def __init__(self, seed):
        self.start(seed)
        for _ in range(self.rng.randint(2, 6)):
            self.rng.choice([self.assignment] * 5 + [self.loop, self.branch, self.early_exit])()
        last, other = list(self.variables)[-1], self.rng.choice(list(self.variables))
        scale = self.rng.choice((1, 2, 4, 12))
        self.lines.append(
            f"STORE((int64_t)((uint64_t)(int64_t){last} * {scale} + (uint64_t)(int64_t){other}));"
        )

    def start(self, seed):
        self.name, self.rng, self.lines = f"k{seed}", Random(seed), []
        self.variables = {}
        self.leaves = [
            "threadIdx.x",
            "blockIdx.x",
            "blockDim.x",
            "p",
            "q",
            "r",
            *(f"s.{field[-1]}" for field in FIELDS),
        ]
        self.declare("int32_t", "blockIdx.x * blockDim.x + threadIdx.x")

    def text(self):
        return "\n  ".join([f"KERNEL({self.name}) {{", *self.lines]) + "\n}\n"

    def declare(self, kind, value):
        name = f"v{len(self.variables)}"
        self.lines.append(f"{kind} {name} = ({kind})({value});")
        self.variables[name] = kind
        return name

    def assignment(self):
        kind = self.rng.choice(WEIGHTED_TYPES)
        return self.declare(kind, self.expression(kind, 2))

    def update(self, name):
        return f"{name} = {self.expression(self.variables[name], 2)};"

    def loop(self):
        name, count = (
            self.assignment(),
            f"(int)({self.expression('uint32_t', 1)} % {self.rng.randint(2, 19)})",
        )
        self.leaves += ["i", name]
        leave = (
            f"if ({self.condition(1)}) {self.rng.choice(('break', 'continue'))};"
            if self.rng.random() < 0.4
            else ""
        )
        self.lines.append(
            f"for (int i = 0, n = {count}; i < n; i++) {{ {leave} {self.update(name)} }}"
        )
        del self.leaves[-2:]

    def branch(self):
        name = self.assignment()
        if self.rng.random() < 0.7:
            self.lines.append(
                f"if ({self.condition(1)}) {self.update(name)} else {self.update(name)}"
            )
        else:
            cases = " ".join(f"case {number}: {self.update(name)} break;" for number in range(5))
            self.lines.append(f"switch ({self.expression('uint32_t', 1)} % 6) {{ {cases} }}")

    def early_exit(self):
        action = self.rng.choice(("return", f"STORE({self.expression('int32_t', 1)})"))
        self.lines.append(f"if ({self.condition(1)} && {self.condition(0)}) {action};")

    def condition(self, depth):
        kind = self.rng.choice(WEIGHTED_TYPES)
        relation = self.rng.choice(("<", "<=", ">", ">=", "==", "!="))
        return f"({self.expression(kind, depth)} {relation} {self.expression(kind, 0)})"

    def leaf(self):
        chance = self.rng.random()
        if chance < 0.2:
            return str(
                self.rng.choice(
                    (1, 2, 3, 7, 16, 255, 1000, 65536, -1, -8, self.rng.getrandbits(31))
                )
            )
        return self.rng.choice(list(self.variables) if chance < 0.6 else self.leaves)

    def expression(self, kind, depth):
        if depth == 0:
            return f"({kind})({self.leaf()})"
        rng, bits = self.rng, bits_of(kind)
        a, b = (self.expression(kind, rng.randrange(depth)) for _ in range(2))
        unsigned = "uint64_t" if bits == 64 else "uint32_t"
        divisor = rng.choice(
            (str(rng.choice((3, 7, 8, 10, 64, 100))), f"({b} == 0 || {b} == ({kind})-1 ? 5 : {b})")
        )
        count = rng.choice((str(rng.randrange(bits)), f"({b} & {bits - 1})"))
        real = rng.choice(("float", "double"))
        forms = [
            *(f"({unsigned}){a} {operator} ({unsigned}){b}" for operator in "++--**&|^"),
            f"{a} / {divisor}",
            f"{a} % {divisor}",
            f"({unsigned}){a} << {count}",
            f"{a} >> {count}",
            f"{a} < {b} ? {a} : {b}",
            f"{a} > {b} ? {a} : {b}",
            # Odd, because from sm_100 nvcc 13.0 gives 32768 for (int16_t)abs(-32768).
            f"({a} | 1) < 0 ? -({unsigned})({a} | 1) : ({unsigned})({a} | 1)",
            f"~{a}",
            f"{self.condition(depth - 1)} ? {a} : {b}",
            self.condition(depth - 1),
            self.expression(rng.choice(TYPES), depth - 1),
            f"((const {kind} *)table)[({unsigned}){a} % {TABLE_LENGTH}]",
            f"(int64_t)(({real})(int32_t){a} * ({real}){rng.choice((0.37, -2.5, 0.001))})",
            f"(int32_t)(({real})(int16_t){a} / ({real})((uint8_t){b} + 1))",
        ]
        return f"({kind})({rng.choice(forms)})"
