#include "base/workers.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mapping.h"

// So many results can wait behind a slow task.
enum {
    WINDOW = 256
};

struct task {
    pid_t pid; // 0 once it has ended
    int result_fd;
    struct error *error;
};

size_t processor_count(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : 1;
}

static struct task start(const struct work *work, size_t index) {
    struct task task = {.result_fd = memfd_create("cuwhy-result", MFD_CLOEXEC)};
    if (task.result_fd < 0 || (task.pid = fork()) < 0)
        return (struct task){0, task.result_fd, error_from_errno("cannot start a worker")};
    if (task.pid)
        return task;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGBUS, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FILE *result = fdopen(task.result_fd, "w");
    if (result)
        work->perform(work->context, index, result);
    _exit(result && fclose(result) == 0 ? 0 : 1);
}

static struct error *error_of_ending(int status) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGBUS)
        return error_create(CUT_WHILE_READ);
    if (WIFSIGNALED(status))
        return error_create("its analysis was ended by a signal: %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status)
               ? error_create("its analysis ended with status %d, probably for want of memory",
                              WEXITSTATUS(status))
               : NULL;
}

// Returns how many tasks have ended.
static size_t await_any(struct task tasks[WINDOW]) {
    int status = 0;
    pid_t pid = TEMP_FAILURE_RETRY(waitpid(-1, &status, 0));
    size_t ended = 0;
    for (struct task *task = tasks; task < tasks + WINDOW; task++) {
        if (!task->pid || (pid > 0 && task->pid != pid))
            continue;
        *task = (struct task){0, task->result_fd, error_of_ending(status)};
        ended++;
    }
    return ended;
}

static void collect(const struct work *work, size_t index, struct task *task) {
    CLEANUP(mapping_destroy) struct bytes result = {0};
    struct error *error = task->error ?: mapping_of_file(task->result_fd, &result);
    work->collect(work->context, index, result, error);
    if (task->result_fd >= 0)
        close(task->result_fd);
}

void run_in_workers(const struct work *work) {
    struct task tasks[WINDOW] = {0};
    fflush(NULL);
    for (size_t started = 0, collected = 0, running = 0; collected < work->count;) {
        if (started < work->count && started - collected < WINDOW && running < work->jobs) {
            tasks[started % WINDOW] = start(work, started);
            running += tasks[started++ % WINDOW].pid != 0;
        } else if (tasks[collected % WINDOW].pid) {
            running -= await_any(tasks);
        } else {
            collect(work, collected, &tasks[collected % WINDOW]);
            collected++;
        }
    }
}
