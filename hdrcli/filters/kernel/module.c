/* hdrcli.filters._kernel: checks its buffers, then runs a filter with the GIL released. */
#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "denoise.h"
#include "sharpen.h"

typedef struct {
    int margin, columns; /* around the target, and in one of its strips */
    size_t settings_size, memory_size;
} Filter;

static const Filter DENOISE = {DENOISE_MARGIN, DENOISE_COLUMNS, sizeof(DenoiseSettings),
                               sizeof(DenoiseMemory)};
static const Filter SHARPEN = {SHARPEN_MARGIN, SHARPEN_COLUMNS, sizeof(SharpenSettings),
                               sizeof(SharpenMemory)};

static inline void run_strips(const Filter *filter, const Job *job, void *memory) {
    const int widest = filter->columns;
    for (ptrdiff_t left = 0; left < job->target.width; left += widest) {
        const int count = job->target.width - left < widest ? (int)(job->target.width - left) : widest;
        if (filter == &DENOISE)
            denoise_strip(job, left, count, memory);
        else
            sharpen_strip(job, left, count, memory);
    }
}

typedef struct {
    const char *name;
    void (*run)(const Filter *filter, const Job *job, void *memory);
} Path;

#if defined(__x86_64__) && defined(__GNUC__)
#define HAS_X86_PATHS
/* `flatten` takes all the loops into the function, so that they are compiled for its instructions. */
#define BUILT_FOR(instructions) __attribute__((flatten, target(instructions)))

BUILT_FOR("avx2,fma") static void run_avx2(const Filter *filter, const Job *job, void *memory) {
    run_strips(filter, job, memory);
}

BUILT_FOR("avx512f,avx512bw,avx512vl,fma")
static void run_avx512(const Filter *filter, const Job *job, void *memory) {
    run_strips(filter, job, memory);
}
#endif

/* Fills in the paths that this processor can run, the fastest first, and returns how many they are. */
static int find_paths(Path paths[3]) {
    int count = 0;
#ifdef HAS_X86_PATHS
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        paths[count++] = (Path){"avx512", run_avx512};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        paths[count++] = (Path){"avx2", run_avx2};
#endif
    paths[count++] = (Path){"portable", run_strips};
    return count;
}

/* An array whose bytes were swapped, as a big-endian TIFF's are, names the processor's own order. */
static bool holds(const Py_buffer *view, const char *wanted) {
    const char *format = view->format + strspn(view->format, PY_LITTLE_ENDIAN ? "@=<" : "@=>");
    return !strcmp(format, wanted) && (uintptr_t)view->buf % (uintptr_t)view->itemsize == 0;
}

static bool describe(Picture *picture, const Py_buffer *view) {
    const Type type = holds(view, "B") ? UINT8 : holds(view, "H") ? UINT16 : FLOAT32;
    if ((type == FLOAT32 && !holds(view, "f")) || view->ndim != 3 || view->shape[2] != 3) return false;
    *picture = (Picture){view->buf, type, view->shape[0], view->shape[1]};
    return true;
}

enum { SOURCE, TARGET, SETTINGS, BUFFERS };
enum { CACHE_LINE = 64 };

static PyObject *run_path(Path path, const Filter *filter, const Job *job) {
    char *memory = calloc(1, filter->memory_size + CACHE_LINE);
    if (!memory) return PyErr_NoMemory();
    PyThreadState *state = PyEval_SaveThread();
    path.run(filter, job, memory + CACHE_LINE - (uintptr_t)memory % CACHE_LINE);
    PyEval_RestoreThread(state);
    free(memory);
    return Py_BuildValue("");
}

static PyObject *run_checked(const char *name, const Filter *filter, const Py_buffer views[BUFFERS]) {
    Job job = {.settings = views[SETTINGS].buf};
    if (!describe(&job.source, views + SOURCE) || !describe(&job.target, views + TARGET))
        return PyErr_Format(PyExc_ValueError, "pixels must be [H, W, 3] of aligned uint8, uint16 or float32");
    if (job.source.height != job.target.height + 2 * filter->margin ||
        job.source.width != job.target.width + 2 * filter->margin)
        return PyErr_Format(PyExc_ValueError, "the source must have a margin of %d pixels", filter->margin);
    if (!holds(views + SETTINGS, "f") || (size_t)views[SETTINGS].len != filter->settings_size)
        return PyErr_Format(PyExc_ValueError, "the settings must be %zu bytes of float32",
                            filter->settings_size);
    Path paths[3];
    for (int n = find_paths(paths); n--;)
        if (!strcmp(name, paths[n].name)) return run_path(paths[n], filter, &job);
    return PyErr_Format(PyExc_ValueError, "this processor has no path named %s", name);
}

static PyObject *run(const Filter *filter, PyObject *arguments) {
    const char *path;
    PyObject *objects[BUFFERS];
    if (!PyArg_ParseTuple(arguments, "sOOO", &path, objects + SOURCE, objects + TARGET, objects + SETTINGS))
        return NULL;
    Py_buffer views[BUFFERS];
    int held = 0;
    for (; held < BUFFERS; held++) {
        const int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (held == TARGET ? PyBUF_WRITABLE : 0);
        if (PyObject_GetBuffer(objects[held], views + held, flags)) break;
    }
    PyObject *result = held == BUFFERS ? run_checked(path, filter, views) : NULL;
    while (held--) PyBuffer_Release(views + held);
    return result;
}

static PyObject *denoise(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return run(&DENOISE, arguments);
}

static PyObject *sharpen(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return run(&SHARPEN, arguments);
}

static PyObject *list_paths(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    Path paths[3] = {0};
    const int count = find_paths(paths);
    return Py_BuildValue(count == 3 ? "[sss]" : count == 2 ? "[ss]" : "[s]", paths[0].name,
                         paths[1].name, paths[2].name);
}

static PyMethodDef methods[] = {
    {"denoise", denoise, METH_VARARGS, "denoise(path, source, target, settings)"},
    {"sharpen", sharpen, METH_VARARGS, "sharpen(path, source, target, settings)"},
    {"paths", list_paths, METH_NOARGS, "The paths that this processor can run, the fastest first."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModuleDef_Init(&definition); }
