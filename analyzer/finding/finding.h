// The one model of a result. docs/json.md explains the fields. Strings are printable, belong to the
// report's arena, and are NULL where the answer is not known.
#pragma once

#include "base/alloc.h"
#include "base/values.h"

enum finding_class {
    CLASS_ASSERT_OTHER,
    CLASS_ASSERT_CLASS_INDEX,
    CLASS_ASSERT_INDEX,
    CLASS_ASSERT_VALUE_RANGE,
    CLASS_ASSERT_PROBABILITY,
    CLASS_ILLEGAL_ADDRESS,
    CLASS_MISALIGNED,
    CLASS_ILLEGAL_INSTRUCTION,
    CLASS_TRAP,
    CLASS_STACK_OVERFLOW,
    CLASS_LAUNCH_FAILURE,
    CLASS_NO_EXCEPTION,
    CLASS_DRIVER,
    CLASS_OUT_OF_MEMORY,
    CLASS_LAUNCH_CONFIG,
    CLASS_TIMEOUT,
    CLASS_ARCH_MISMATCH,
    CLASS_DEVICE,
    CLASS_TOOLKIT,
    CLASS_INVALID_ARGUMENT,
    CLASS_HARDWARE,
    CLASS_LIBRARY,
};

// How much a kind of evidence says about the cause, least first. Reports store these numbers,
// and those of the traits.
enum weight {
    WEIGHT_NONE,    // no failure
    WEIGHT_ECHO,    // mostly the result of another failure
    WEIGHT_LIBRARY, // a library's status
    WEIGHT_VAGUE,   // an error that has many causes
    WEIGHT_WARNING, // foretells a failure
    WEIGHT_CAUSE,   // an error that names its cause
    WEIGHT_FAULT,   // CUDA's word that a kernel failed, and how
    WEIGHT_DIRECT,  // a report of the failure itself: an assert's line, a sanitizer's, an Xid
    WEIGHT_DUMP,
    WEIGHT_HARDWARE,
};

// How a finding can relate to others.
enum trait {
    IS_STICKY = 1,          // the process cannot use CUDA again
    MAY_FOLLOW = 2,         // any weightier failure can cause it
    NEEDS_CAUSE = 4,        // it is no finding unless it follows from one
    FITS_ANY_FAULT = 8,     // it can be another word for any failure of a kernel
    FITS_ANY_HARDWARE = 16, // likewise for the hardware
    CROSSES_PROCESSES = 32, // one process's failure causes it in another
    EXPLAINS_FAULT = 64,    // the kernel stops itself after saying this
};

enum basis {
    BASIS_NONE,
    BASIS_INFERRED,
    BASIS_REPLAYED,
    BASIS_READ
};

enum {
    MOST_SHOWN_DIMENSIONS = 8
};

struct occurrence {
    const char *id, *host;
    struct maybe rank, pid, time, pci_bus, device;
};

struct evidence {
    const char *path;
    struct maybe line;
    const char *text; // of that line
};

// A fact from a log, or from the driver, that has no field of its own.
struct detail {
    const char *name, *text;
};

// A kernel's argument, or a named part of one.
struct argument {
    uint32_t index, offset, size;
    const char *name, *type, *value;
    const char *points_to; // in words
    size_t member_count;
    struct argument *members;
};

struct frame {
    const char *function, *file;
    struct maybe line;
};

struct offender {
    struct maybe argument, parameter_offset, address;
    struct maybe index; // signed
    const char *name, *dtype, *value;
    const char *subscript; // the index in the tensor's dimensions, as "2,17,5"
    const char *source;    // in words, for a value that is not from global memory
    enum basis basis;
    struct maybe member_offset; // of its pointer in the argument, if that is a struct
};

// The whole of what the first offender belongs to.
struct tensor {
    struct maybe address, length, nan_count;
    const char *minimum, *maximum;
    size_t dimensions;
    uint64_t shape[MOST_SHOWN_DIMENSIONS];
};

// What a bad access did.
struct access_facts {
    const char *kind, *space;
    struct maybe size, address, argument, parameter_offset;
    struct maybe offset; // signed
    const char *name;    // of the pointer
    const char *via;     // how an access that cannot be resolved uses the argument
    enum basis basis;
    struct maybe region_start, region_size;
    bool is_region_recorded, is_region_freed; // by a journal
    struct maybe lane_count;                  // of the guilty warp's lanes that do the same
    struct maybe member_offset;               // of the pointer in the argument, if that is a struct
};

// An instruction that went into an address.
struct derivation_step {
    uint32_t offset;
    const char *instruction, *result;
};

// Threads that stand in the same place.
struct standing {
    struct frame frame;
    const char *activity; // in words
    uint64_t pc, thread_count;
    struct dim3 block, thread; // one of them
};

// Where and why a replay has fallen short of the element or the address.
struct giving_up {
    const char *reason; // NULL if it has not
    const char *text, *instruction;
    struct maybe pc;
    struct frame frame;
};

struct host_call {
    const char *function, *module;
    uint64_t offset;
};

// Innermost first.
struct host_stack {
    size_t count;
    struct host_call *calls;
};

// A block of memory, as a journal has it.
struct allocation {
    const char *kind; // NULL if there is none
    uint64_t start, size;
    struct maybe device;
    bool is_freed;
    struct host_stack made_by, freed_by;
};

struct past_launch {
    const char *kernel;
    bool is_graph, is_failed;
    struct dim3 grid, block;
    uint64_t stream;
    struct host_stack launched_by;
};

struct hint {
    const char *id, *text;
};

struct finding {
    enum finding_class class;
    enum weight weight;
    unsigned traits; // enum trait
    const char *summary, *signature, *exception, *instruction;
    const char *error;      // the name of a status or an Xid
    const char *kind;       // of message; it never changes, because signatures rest on it
    const char *caused_by;  // a signature
    const char *noticed_at; // where a traceback ends
    const char *method;     // how the offenders or the address are known, in words
    struct maybe error_pc, thread_count, offender_count;
    struct {
        struct maybe index, arch;
        const char *name;
    } device;
    struct {
        const char *name, *mangled, *brief, *stem, *python;
        bool has_dimensions;
        uint64_t grid_id;
        struct dim3 grid, block;
        ARRAY_OF(struct argument) arguments;
    } kernel;
    struct {
        bool known;
        struct dim3 block, thread;
    } thread;
    struct {
        const char *condition, *file, *function, *bound;
        struct maybe line;
    } assertion;
    struct tensor tensor;
    struct access_facts access;
    struct giving_up gave_up;
    struct allocation allocation, neighbour;
    ARRAY_OF(struct past_launch) launches; // oldest first
    ARRAY_OF(struct derivation_step) derivation;
    ARRAY_OF(struct standing) places;
    ARRAY_OF(struct frame) frames;
    ARRAY_OF(struct offender) offenders;
    ARRAY_OF(struct detail) details;
    ARRAY_OF(struct hint) hints;
    ARRAY_OF(const char *) assumptions;
    ARRAY_OF(struct evidence) evidence;
    ARRAY_OF(struct occurrence) occurrences;
};

void finding_deinit(struct finding *finding);
void finding_add_hint(struct finding *finding, struct arena *arena, const char *id,
                      const char *format, ...) PRINTF_LIKE(4);
void finding_drop_hint(struct finding *finding, const char *id);
// Makes the last hint the first.
void finding_promote_last_hint(struct finding *finding);
bool finding_has_hint(const struct finding *finding, const char *id);
// Adds the start of a text from an input, unless it or many others are there already.
void finding_add_detail(struct finding *finding, struct arena *arena, const char *name,
                        const char *text);
// Adds the assumption unless it is there already.
void finding_assume(struct finding *finding, const char *assumption);

static inline bool class_is_assert(enum finding_class class) {
    return class <= CLASS_ASSERT_PROBABILITY;
}

static inline bool finding_is_from_dump(const struct finding *finding) {
    return !finding->evidence.items[0].line.known;
}

bool class_named(const char *name, enum finding_class *class);
const char *class_name(enum finding_class class);
// What happened, in the words of CUDA's own error message where there is one.
const char *class_title(enum finding_class class);
const char *basis_name(enum basis basis);

// "target[81]", "arg2[81]" or, failing those, a description.
const char *offender_label(struct arena *arena, const struct offender *offender);
// "target", "arg2" or "arg0.<byte 16>"; NULL if the data belongs to no argument.
const char *offender_tensor_label(struct arena *arena, const struct offender *offender);
// "int64[2, 30]", or as much of that as is known.
const char *tensor_type_label(struct arena *arena, const char *dtype, const struct tensor *tensor);
