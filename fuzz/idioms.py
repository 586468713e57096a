"""Disguises that the syntax tree of the other kernels cannot spell, as whole C programs.

Each defines `kernel`, and `play` to call it in one round. Some rounds break what the guard assumes.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from .config import draw_config, with_lanes
from .settings import Settings
from .tally import Tally
from .whole import check_whole

_PRELUDE = Path(__file__).with_suffix(".h")


def _loops(rng: Random, heads: Sequence[str]) -> str:
    """The loops in any order."""
    return " ".join(f"for (I {head})" for head in rng.sample(heads, len(heads)))


def divided(rng: Random) -> str:
    """A counter that is divided by a size, over any part of the rows."""
    first, size = rng.choice(("0", "first")), rng.choice(("m", "m", "16", "24"))
    column = rng.choice((f"t % {size}", f"t - i * {size}"))
    body = rng.choice(
        (
            "C[t] += A[i] * B[j];",
            "s += A[i] * B[j]; C[t] = s;",
            "T u = 0; for (I k = 0; k < p; k++) u += A[i * p + k] * B[j * p + k]; C[t] += u;",
            "for (I k = 0; k < p; k++) C[j * p + k] += A[i * p + k];",
            "I a = i / p, b = i % p; for (I k = 0; k < p; k++) C[t] += A[a + k] * B[b * p + k];",
            "if (t == stop) return s; for (I k = 0; k < p; k++) s += C[t] += B[j * p + k];",
        )
    )
    return f"""
KERNEL T kernel(I first, I end, I m, I p, I stop, T *A, T *B, T *C) {{
  T s = 0;
  {rng.choice(("", "for (I r = 0; r < p; r++)"))}
  for (I t = {first}; t < end; t++) {{ I i = t / {size}, j = {column}; {body} }}
  return s;
}}
static void play(int round) {{
  int n = length(round), m = length(round), p = length(round) / 2 + 1, cells = (n + p) * {size} * p;
  T *C = numbers(cells), *B = round == 7 ? C : numbers((p + {size}) * p);
  int end = n * {size} - round % 2 * below({size}), stop = round % 5 ? -1 : below(end);
  T s = kernel(round % 3 ? below(end) : 0, end, m, p, stop, numbers((n + 1) * p), B, C);
  show(C, cells), show(&s, 1);
}}"""


def collapsed(rng: Random) -> str:
    """Loops that OpenMP joins and shares out."""
    size = rng.choice(("m", "m", "20"))
    return f"""
KERNEL void kernel(I n, I m, I p, T *A, T *C) {{
#pragma omp parallel for collapse({rng.choice((2, 3))}) {rng.choice(("", "schedule(dynamic, 99)"))}
  {_loops(rng, ("i = 0; i < n; i++", f"j = 0; j < {size}; j++", "k = 0; k < p; k++"))}
    for (I l = 1; l < n % 4 + 2; l++)
      C[((l * n + i) * {size} + j) * p + k] += C[(((l - 1) * n + i) * {size} + j) * p + k] * A[k];
}}
static void play(int round) {{
  int n = length(round) / 2, m = length(round) / 2, p = length(round), cells = 5 * n * {size} * p;
  T *C = numbers(cells);
  kernel(n, m, p, numbers(p), C), show(C, cells);
}}"""


def picked(rng: Random) -> str:
    """Data picks a neighbour. At the ends of the grid it picks only the one that exists."""
    source, step = rng.choice(("A", "A", "C")), rng.choice(("1", "m"))
    read = rng.choice(
        (
            f"T v = {source}[W[at] > 0 ? at - {step} : at + {step}];",
            f"T v = {source}[at + {step} - (W[at] > 0) * 2 * {step}];",
            f"T v = (W[at] > 0 ? {source} - {step} : A + {step})[at];",
            (
                f"I u, d; if (W[at] > 0) u = at - {step}, d = at; else u = at + {step}, d = u;"
                f" T v = {source}[u] - A[d];"
            ),
        )
    )
    write = rng.choice(
        (
            "C[at] += v;",
            "if (v > 1) C[at] = v / 3;",
            "C[at] = 1, W[at] = -W[at]; C[at] += v;",
            "T e = 0; if (v * W[at] > 0) e = v / 7 + A[W[at] > 0 ? at - 1 : at]; C[at] = e * v;",
        )
    )
    return f"""
KERNEL void kernel(I n, I m, T *W, T *A, T *C) {{
  {_loops(rng, ("i = 0; i < n; i++", "j = 0; j < m; j++"))} {{ I at = i * m + j; {read} {write} }}
}}
static void play(int round) {{
  int n = length(round) + 1, m = length(round), cells = n * m;
  T *W = numbers(cells), *C = numbers(cells);
  for (int j = 0; j < m; j++) W[j] = 0, W[cells - 1 - j] = 1;
  kernel(n, m, W, round == 7 ? C : numbers(cells), C), show(C, cells);
}}"""


def tables(rng: Random) -> str:
    """Tables of tables of rows, which may change places or share a row or a plane."""
    depth = rng.choice((1, 2, 2, 3))
    pointer, names = "T " + "*" * (depth + 1), "ijkl"[: depth + 1]
    heads = [
        f"{name} = {int(name == 'i')}; {name} < n[{at}]; {name}++" for at, name in enumerate(names)
    ]
    rest = "".join(f"[{name}]" for name in names[1:])
    return f"""
KERNEL void kernel(int steps, const I *sizes, {pointer}A, {pointer}B) {{
  I n[] = {{{", ".join(f"sizes[{at}]" for at in range(depth + 1))}}};
  {rng.choice(("", "for (int t = 0; t < steps; t++)"))} {{
    {_loops(rng, heads)} A[i]{rest} += {rng.choice("AB")}[i - 1]{rest} / 2 + B[i]{rest};
    {rng.choice(("", f"{pointer}old = A; A = B, B = old;"))}
  }}
}}
static void *volume(const I *n, int depth, int shares) {{
  if (!depth) return numbers(*n);
  void **table = fenced(*n * sizeof *table);
  for (int at = 0; at < *n; at++) table[at] = volume(n + 1, depth - 1, at ? 0 : shares - 1);
  if (shares == 1) table[*n - 1] = table[0];
  return table;
}}
static void show_all(void *all, const I *n, int depth) {{
  if (!depth) return show(all, *n);
  for (int at = 0; at < *n; at++) show_all(((void **)all)[at], n + 1, depth - 1);
}}
static void play(int round) {{
  I n[4];
  for (int at = 0; at <= {depth}; at++) n[at] = at < {depth} ? below({12 // depth}) + 1 : 9 * length(round);
  void *A = volume(n, {depth}, round % 4), *B = round == 7 ? A : volume(n, {depth}, 0);
  kernel(below(4), n, A, B), show_all(A, n, {depth}), show_all(B, n, {depth});
}}"""


def complex_product(rng: Random) -> str:
    """Products and quotients, in some rounds of infinities and NaNs that need the library."""
    term = f"A[i * p + k] {rng.choice('***/')} B[k * m + j]{rng.choice(('', ' * A[k]'))}"
    return f"""
typedef _Complex T Z;
KERNEL void kernel(I n, I m, I p, const Z *A, const Z *B, Z *C) {{
  for (I i = 0; i < n; i++)
    {_loops(rng, (f"j = {rng.choice('00i')}; j < m; j++", "k = 0; k < p; k++"))}
      C[i * m + j] += {term};
}}
static Z *values(int count, int round) {{
  T *parts = numbers(2 * count);
  for (int left = round % 3 * 2; left > 0; left--) {{
    int at = 2 * below(count);
    parts[at] = __builtin_inf(), parts[at + 1] = below(2) ? __builtin_nan("") : -__builtin_inf();
  }}
  return (Z *)parts;
}}
static void play(int round) {{
  int n = length(round), m = length(round), p = length(round) / 2 + 1;
  Z *A = values(n * p, round), *B = values(p * m, round), *C = values(n * m, 0);
  kernel(n, m, p, A, B, C), show((T *)C, 2 * n * m);
}}"""


def checked_rows(rng: Random) -> str:
    """Each row has a length to check against. Past a row that is too short, the table may end."""
    return f"""
typedef struct {{ T *cells; unsigned long length; }} Row;
static inline T *at(const Row *rows, I i, I j) {{
  if ((unsigned long)j >= rows[i].length) panic();
  return rows[i].cells + j;
}}
KERNEL void kernel(I n, I m, I p, const Row *A, const Row *B, const Row *C) {{
  {_loops(rng, ("i = 0; i < n; i++", "j = 0; j < m; j++", "k = 0; k < p; k++"))} {{
    T a = *at(A, i, k), b = *at(B, k, j);
    *at(C, i, j) += a * b;
  }}
}}
static Row *table(int rows, int cells, int odd) {{
  int ends = odd == 1 ? below(rows) + 1 : rows;
  Row *all = fenced(ends * sizeof *all);
  for (int i = 0; i < ends; i++) {{
    int own = odd == 1 && i == ends - 1 ? 0 : cells + (odd == 2 && i % 3);
    all[i] = (Row){{numbers(own), own}};
  }}
  return all;
}}
static void play(int round) {{
  int n = length(round), m = length(round), p = length(round);
  Row *A = table(n, p, round % 7), *B = table(p, m, round % 5), *C = table(n, m, round / 11 * 2);
  if (!setjmp(after_panic)) kernel(n, m, p, A, B, C);
  for (int i = 0; i < n; i++) show(C[i].cells, m);
}}"""


def pushed(rng: Random) -> str:
    """Results go to the end of a vector, which in some rounds has to grow."""
    return f"""
typedef struct {{ long room; T *cells; }} Vector;
KERNEL void grow(Vector *v) {{
  v->cells = memcpy(numbers(2 * v->room + 1), v->cells, v->room * sizeof(T));
  v->room = 2 * v->room + 1;
}}
KERNEL long kernel(I n, I m, I p, const T *A, const T *B, Vector *v) {{
  long used = 0;
  {_loops(rng, ("i = 0; i < n; i++", "j = 0; j < m; j++"))} {{
    T s = 0;
    for (I k = 0; k < p; k++) s += A[i * p + k] * B[k * m + j];
    if (used {rng.choice(("==", ">="))} v->room) grow(v);
    v->cells[used++] = s;
  }}
  return used;
}}
static void play(int round) {{
  int n = length(round), m = length(round), p = length(round), room = n * m - round % 3 / 2;
  Vector v = {{room, numbers(room)}};
  long used = kernel(n, m, p, numbers(n * p), numbers(p * m), &v);
  show(v.cells, used), printf("%ld\\n", v.room);
}}"""


def inclusive(rng: Random) -> str:
    """A range whose counter stops at its last value, and a check on an access that seldom runs."""
    last = rng.choice(("i", "j", "n - 1"))
    return f"""
KERNEL void kernel(I n, I from, I known, const T *A, const T *B, T *C) {{
  {_loops(rng, ("i = 0; i < n; i++", "j = 0; j < n; j++"))}
    for (I k = 0;;) {{
      I now = k;
      k += now < {last};
      C[i * n + j] += A[now * n + j];
      if (i >= from) {{
        if ((unsigned long)((i - from) * n + j) >= known) panic();
        C[i * n + j] -= B[(i - from) * n + j];
      }}
      if (now >= {last}) break;
    }}
}}
static void play(int round) {{
  int n = length(round), from = round % 2 ? n : below(n), known = (n - from) * n - (round == 8);
  T *A = numbers(n * n), *B = numbers(known), *C = numbers(n * n);
  if (!setjmp(after_panic)) kernel(n, from, known, A, B, C);
  show(C, n * n);
}}"""


def red_black(rng: Random) -> str:
    """Every other cell of each row, by a colour that alternates."""
    update, start = rng.choice(
        (("c = 1 - c", "c"), ("c ^= 1", "c"), ("c = 3 - c", "c"), ("0", "((i ^ c) & 1)"))
    )
    at, other = rng.choice((("i * n + j", "n"), ("j * n + i", "1")))
    return f"""
KERNEL void kernel(I n, I c, T *A) {{
  for (I i = 1; i < n - 1; i++, {update})
    for (I j = 1 + {start}; j < n - 1; j += 2)
      A[{at}] += (A[{at} - {other}] + A[{at} + {other}]) / 4;
}}
static void play(int round) {{
  int n = 2 * length(round) + below(2);
  T *A = numbers(n * n);
  kernel(n, below(2), A), show(A, n * n);
}}"""


def moved(rng: Random) -> str:
    """`memmove` within one array, either way, and a size that is loaded only in later rows."""
    shift = rng.choice(("+ 1", "- 2", "+ by", "- by", "+ m + 8", "- by * 2"))
    return f"""
KERNEL void kernel(I n, I m, long by, I from, const long *size, T *A) {{
  for (long i = 1; i < n; i++) {{
    T *row = A + i * (m + 8);
    memmove(row {shift}, row, m * sizeof(T));
    if (i >= from)
      for (long j = 0; j < *size; j++) row[j] += row[j - m - 8];
  }}
}}
static void play(int round) {{
  int n = length(round), m = length(round), from = round % 3 ? below(n) : n;
  T *A = numbers((n + 1) * (m + 8));
  kernel(n, m, below(7) - 3, from, from < n ? &(long){{m}} : 0, A), show(A, (n + 1) * (m + 8));
}}"""


def unrolled(rng: Random) -> str:
    """A block of like terms in each iteration, now and then with a gap or a term that differs."""
    count = rng.choice((9, 12, 16, 32))
    form = rng.choice(("W[{0}]", "(W[{0}] >> 3)", "W[{0}] * X[{0}]", "(W[{0}] ^ n)", "X[{0}] * 3u"))
    step = count + (rng.random() < 0.15)
    terms = [form.format(f"b * {step} + {at}") for at in rng.sample(range(count), count)]
    if rng.random() < 0.15:
        terms[-1] = "X[b]"
    join = rng.choice(("s += {0};", "s ^= {0};", "s = s > {0} ? s : {0};"))
    return f"""
KERNEL unsigned kernel(unsigned n, const unsigned *W, const unsigned char *X) {{
  unsigned s = 5;
  {rng.choice(("", "for (unsigned r = 0; r < n % 3; r++, s *= 3)"))}
  for (long b = 0; b < n; b++) {{ {" ".join(join.format(term) for term in terms)} }}
  return s;
}}
static void play(int round) {{
  int n = length(round) * (round < 9 ? 1 : 99), cells = n * {step};
  unsigned *W = fenced(4 * cells);
  unsigned char *X = fenced(cells);
  for (int at = 0; at < cells; at++) W[at] = below(1 << 24), X[at] = below(256);
  printf("%u\\n", kernel(n, W, X));
}}"""


def records(rng: Random) -> str:
    """Fields of records, read and written in any order. A store may change the globals."""
    count = rng.choice((2, 3, 4, 5, 8, 9, 16))
    size = rng.choice((str(count), str(count), "pitch"))

    def field(array: str) -> str:
        return f"{array}[i * {size} + {rng.randrange(count)}]"

    def term() -> str:
        return rng.choice((field("A"), field("A"), field("C"), "*scale", "factor"))

    stores = (f"{field('C')} = {term()} * {term()} + {term()};" for _ in range(3 * count))
    return f"""
T *A, *C, *scale, factor = 3;
long pitch;
KERNEL void kernel(I n) {{ for (I i = 0; i < n; i++) {{ {" ".join(stores)} }} }}
static void play(int round) {{
  int n = length(round), cells = n * ({count} + 1) + 1;
  pitch = {count} + round % 3 - 1, C = numbers(cells), A = round == 7 ? C : numbers(cells);
  scale = round == 4 ? C + below(cells) : &factor;
  kernel(n), show(C, cells);
}}"""


def narrow_product(rng: Random) -> str:
    """Products of 8-bit and 16-bit integers, over any stretch of the summed loop."""
    left, right = (rng.choice(("unsigned char", "signed char", "short")) for _ in range(2))
    first, end = rng.choice(("0", "from", "from", "j")), rng.choice(("p", "p", "p && k <= i"))
    loops = (
        f"for (I i = 0; i < n; i++) for (I j = 0; j < m; j++) for (I k = {first}; k < {end}; k++)"
    )
    return f"""
KERNEL void kernel(I n, I m, I p, I from, {left} *A, {right} *B, unsigned *C) {{
  {loops} C[i * m + j] += A[{rng.choice(("i * p + k", "k * n + i"))}] * B[{rng.choice(("k * m + j", "j * p + k"))}];
}}
static void play(int round) {{
  int n = length(round), m = 2 * length(round), p = length(round) * (round % 4 ? 1 : 9);
  {left} *A = fenced(n * p * sizeof *A);
  {right} *B = fenced(m * p * sizeof *B);
  unsigned *C = fenced(4 * n * m), hash = 0;
  for (int at = 0; at < n * p; at++) A[at] = below(3) ? below(1 << 16) : -128 << 8 * (sizeof *A - 1);
  for (int at = 0; at < m * p; at++) B[at] = below(3) ? below(1 << 16) : -128 << 8 * (sizeof *B - 1);
  kernel(n, m, p, below(7), A, B, C);
  for (int at = 0; at < n * m; at++) hash = hash * 31 + C[at];
  printf("%u\\n", hash);
}}"""


def relaxation(rng: Random) -> str:
    """Sweeps in place over any of a cell's neighbours."""
    around = [f"C[(i + {down}) * m + j + {right}]" for down in (-1, 0, 1) for right in (-1, 0, 1)]
    terms = rng.sample([*around, "A[i * m + j]"], rng.randrange(2, 10))
    return f"""
KERNEL void kernel(I n, I m, I p, T *A, T *C) {{
  {rng.choice(("", "for (I t = 0; t < p; t++)"))}
  for (I i = 1; i < n - 1; i++) for (I j = 1; j < m - 1; j++)
    C[i * m + j] = ({" + ".join(terms)}) / {len(terms)};
}}
static void play(int round) {{
  int n = length(round) + 1, m = 2 * length(round) + 1;
  T *C = numbers(n * m), *A = round == 7 ? C : numbers(n * m);
  kernel(n, m, round % 5, A, C), show(C, n * m);
}}"""


_IDIOMS: tuple[Callable[[Random], str], ...] = (
    *(divided, collapsed, picked, tables, complex_product, checked_rows),
    *(pushed, inclusive, red_black, moved, unrolled, divided, picked),
    *(records, narrow_product, relaxation),
)
_FLAGS: dict[Callable[[Random], str], tuple[str, ...]] = {
    collapsed: ("-fopenmp",),
    picked: ("-march=native",),
    records: ("-fno-strict-aliasing",),
}


def check_idioms(settings: Settings, numbers: range, folder: Path) -> Tally:
    tally = Tally()
    for number in numbers:
        rng, idiom = Random(f"idiom {settings.seed} {number}"), _IDIOMS[number % len(_IDIOMS)]
        config = with_lanes(draw_config(rng), number)
        config = replace(config, lanes_first=config.lanes_first or idiom is records)
        if rng.random() < 0.7:
            # Most of these idioms take their usual form only in the usual pipeline.
            options = config.options if rng.random() < 0.5 else ("trace",)
            config = replace(config, options=options, mem2reg=False, level="-O3")
        flags = _FLAGS.get(idiom, ())
        options = (*config.options, "only=kernel+kernel.omp_outlined+kernel.omp_outlined_debug__")
        config = replace(config, options=options, flags=(*config.flags, *flags))
        counters = ("int", "int", "long", "unsigned") if idiom is divided else ("int", "long")
        types = f"#define T {rng.choice(('float', 'double'))}\n#define I {rng.choice(counters)}\n"
        text = types + _PRELUDE.read_text() + idiom(rng) + "\n"
        check_whole(settings, f"{idiom.__name__}_{number}", text, config, folder, tally)
    return tally
