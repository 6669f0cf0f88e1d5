#include "run/job.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "run/family.h"

// In seconds.
#define WATCH_INTERVAL 0.2
#define FIRST_DUMP_PATIENCE 60.0 // the driver gathers the GPU's state before it writes
#define DUMP_PATIENCE 5.0
#define KILL_PATIENCE 10.0
#define OUTPUT_PATIENCE 1.0 // for what the job's other processes still write

enum {
    MOST_LAST_READS = 64
};

static const int HANDLED_SIGNALS[] = {SIGHUP,  SIGINT,   SIGQUIT, SIGTERM, SIGUSR1,
                                      SIGUSR2, SIGWINCH, SIGCHLD, SIGPIPE};

static struct job *volatile running; // until its process has ended

// A terminal's signals reach the job by themselves, because it is in our process group. Only a
// hang-up goes to the session's leader alone.
static void on_signal(int signal, siginfo_t *info, void *unused) {
    (void)unused;
    int errno_before = errno;
    struct job *job = running;
    for (size_t i = 0; job && signal == SIGWINCH && i < COUNT_OF(job->relays); i++)
        relay_copy_window_size(&job->relays[i]);
    bool is_only_ours = info->si_code <= SI_USER || signal == SIGWINCH ||
                        (signal == SIGHUP && getsid(0) == getpid());
    if (job && signal != SIGCHLD && signal != SIGPIPE && is_only_ours)
        kill(job->pid, signal);
    errno = errno_before;
}

struct signal_state {
    sigset_t mask;
    struct sigaction actions[COUNT_OF(HANDLED_SIGNALS)];
};

// Leaves them blocked. One that nohup has ignored stays ignored.
static void catch_signals(struct signal_state *before) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < COUNT_OF(HANDLED_SIGNALS); i++)
        sigaddset(&action.sa_mask, HANDLED_SIGNALS[i]);
    sigprocmask(SIG_BLOCK, &action.sa_mask, &before->mask);
    for (size_t i = 0; i < COUNT_OF(HANDLED_SIGNALS); i++) {
        sigaction(HANDLED_SIGNALS[i], NULL, &before->actions[i]);
        if (before->actions[i].sa_handler != SIG_IGN)
            sigaction(HANDLED_SIGNALS[i], &action, NULL);
    }
}

static void restore_signals(const struct signal_state *before) {
    for (size_t i = 0; i < COUNT_OF(HANDLED_SIGNALS); i++)
        sigaction(HANDLED_SIGNALS[i], &before->actions[i], NULL);
    sigprocmask(SIG_SETMASK, &before->mask, NULL);
}

static bool share_destination(void) {
    struct stat out, err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static struct error *start(struct job *job, const struct signal_state *signals) {
    job->relays[1].source = job->relays[1].job_end = -1;
    TRY(relay_open(&job->relays[0], STDOUT_FILENO));
    if (!share_destination())
        TRY(relay_open(&job->relays[1], STDERR_FILENO));
    int news[2], problem = 0; // the pipe closes by itself if the command starts
    if (pipe2(news, O_CLOEXEC) != 0 || (job->pid = fork()) < 0)
        return error_from_errno("cannot start the job");
    if (!job->pid) {
        restore_signals(signals);
        prctl(PR_SET_PDEATHSIG, SIGKILL); // the one signal that cannot be forwarded
        dup2(job->relays[job->relays[1].job_end >= 0].job_end, STDERR_FILENO);
        dup2(job->relays[0].job_end, STDOUT_FILENO);
        execvp(job->command[0], job->command);
        _exit(write(news[1], &(int){errno}, sizeof(int)) < 0);
    }
    close(news[1]);
    bool has_failed = TEMP_FAILURE_RETRY(read(news[0], &problem, sizeof(problem))) > 0;
    close(news[0]);
    for (struct relay *relay = job->relays; relay < job->relays + COUNT_OF(job->relays); relay++) {
        if (relay->job_end >= 0)
            close(relay->job_end);
        relay->job_end = -1;
    }
    job->status = problem == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    return has_failed ? error_create("cannot run %s: %s", job->command[0], strerror(problem))
                      : NULL;
}

static bool has_open_stream(const struct job *job) {
    return job->relays[0].source >= 0 || job->relays[1].source >= 0;
}

// Returns whether a stream is still open.
static bool pump(struct job *job, double seconds) {
    struct pollfd streams[] = {{job->relays[0].source, POLLIN}, {job->relays[1].source, POLLIN}};
    if (poll(streams, COUNT_OF(streams), (int)(seconds * 1000)) > 0)
        for (size_t i = 0; i < COUNT_OF(streams); i++)
            if (streams[i].revents)
                relay_pump(&job->relays[i]);
    return has_open_stream(job);
}

static void reap(struct job *job) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid != job->pid)
            continue;
        running = NULL;
        job->status =
            WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    }
}

struct watch {
    double next, last_growth;
};

// Does all that is due, and waits for at most one interval.
static bool step(struct job *job, struct watch *watch) {
    // Without a stream whose end would wake us, the job's exit is looked for more often.
    bool has_streams = pump(job, has_open_stream(job) ? WATCH_INTERVAL : WATCH_INTERVAL / 20);
    reap(job);
    if (clock_now() >= watch->next || !running) {
        watch->next = clock_now() + WATCH_INTERVAL;
        if (attempt_watch(job->attempt))
            watch->last_growth = clock_now();
    }
    return has_streams;
}

static void end_late_job(struct job *job, struct watch *watch) {
    size_t wanted = job->attempt->dumps.count, asked = attempt_request_dumps(job->attempt);
    job->announce(asked ? "the time is up; asking the job for dumps"
                        : "the time is up, and no process of the job takes requests for dumps");
    watch->last_growth = clock_now();
    wanted += asked;
    while (asked && signal_descendants(0) &&
           clock_now() - watch->last_growth <
               (job->attempt->dumps.count < wanted ? FIRST_DUMP_PATIENCE : DUMP_PATIENCE))
        step(job, watch);
    double deadline = clock_now() + KILL_PATIENCE;
    for (int signal = SIGTERM; signal_descendants(signal) && clock_now() < deadline + KILL_PATIENCE;
         signal = clock_now() < deadline ? 0 : SIGKILL)
        step(job, watch);
    reap(job);
    running = NULL;
    job->status = STATUS_TIMED_OUT;
}

// A server's helpers can outlive it, and a launcher can leave while its ranks are still dumping.
static void await_stragglers(struct job *job, struct watch *watch) {
    double end = clock_now() + OUTPUT_PATIENCE;
    for (bool waits = true; waits;) {
        bool has_streams = step(job, watch);
        bool is_dumping = clock_now() - watch->last_growth < DUMP_PATIENCE;
        waits = (has_streams && clock_now() < end) || (is_dumping && signal_descendants(0));
    }
    // A slow reader can have used up the time, and a terminal gives its buffer in small pieces.
    for (int i = 0; i < MOST_LAST_READS; i++)
        pump(job, 0);
}

struct error *job_run(struct job *job) {
    struct signal_state signals;
    job->status = STATUS_CANNOT_RUN;
    adopt_orphans();
    catch_signals(&signals);
    struct error *error = start(job, &signals);
    running = error ? NULL : job;
    sigprocmask(SIG_SETMASK, &signals.mask, NULL);
    struct watch watch = {.last_growth = -INFINITY};
    for (double deadline = job->timeout > 0 ? clock_now() + job->timeout : INFINITY;
         running && clock_now() < deadline;)
        step(job, &watch);
    if (running)
        end_late_job(job, &watch);
    if (!error)
        await_stragglers(job, &watch);
    for (size_t i = 0; i < COUNT_OF(job->relays); i++)
        relay_close(&job->relays[i]);
    restore_signals(&signals);
    return error;
}
