AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/analyzer -I$(top_srcdir)/plugin \
	-DPKGDATADIR='"$(pkgdatadir)"' -DPKGLIBDIR='"$(pkglibdir)"'
# Replay changes the rounding mode, as GPU instructions do.
COMMON_CFLAGS = -std=gnu11 -fPIC -fvisibility=hidden -frounding-math -Wall -Wextra -Wshadow \
	-Wformat=2 -Wvla -Wno-missing-field-initializers $(WERROR)
AM_CFLAGS = $(COMMON_CFLAGS) $(SANITIZERS)

bin_PROGRAMS = analyzer/cuwhy
noinst_LIBRARIES = analyzer/libcuwhy.a
analyzer_cuwhy_SOURCES = analyzer/cli/main.c
analyzer_cuwhy_LDADD = analyzer/libcuwhy.a
ARFLAGS = cr

include analyzer/sources.am
include plugin/gdb/gdb.am
include plugin/record/record.am
include tests/tests.am

dist_doc_DATA = README.md LICENSE
dist_pkgdata_DATA = docs/report.schema.json gdbscripts/cuwhy.gdb gdbscripts/cuwhy-commands.gdb \
	gdbscripts/cuwhy-common.gdb gdbscripts/cuwhy_gdb.py
EXTRA_DIST = bootstrap docs examples kernels pyproject.toml scripts tests
