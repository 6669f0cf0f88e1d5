#include "run/family.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/text.h"

struct process {
    pid_t pid, parent;
    bool is_descendant;
};

void adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

// The line is "PID (NAME) STATE PARENT ...", and the name can hold anything.
static bool read_process(const char *name, struct process *process) {
    AUTO_TEXT path = {0};
    text_add(&path, "/proc/%s/stat", name);
    *process = (struct process){strtol(name, NULL, 10)};
    FILE *file = process->pid > 0 ? fopen(path.data, "re") : NULL;
    if (!file)
        return false;
    char line[256];
    line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
    fclose(file);
    const char *rest = strrchr(line, ')');
    if (!rest || strlen(rest) < strlen(") S 1") || rest[2] == 'Z')
        return false;
    process->parent = strtol(rest + 3, NULL, 10);
    return true;
}

size_t signal_descendants(int signal) {
    ARRAY_OF(struct process) all = {0};
    ARRAY_OF(pid_t) family = {0};
    DIR *folder = opendir("/proc");
    struct process process;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (read_process(entry->d_name, &process))
            ARRAY_PUSH(all, process);
    if (folder)
        closedir(folder);
    ARRAY_PUSH(family, getpid());
    for (size_t i = 0; i < family.count; i++) {
        ARRAY_FOR_EACH(other, all) {
            if (other->is_descendant || other->parent != family.items[i])
                continue;
            other->is_descendant = true;
            ARRAY_PUSH(family, other->pid);
            kill(other->pid, signal);
        }
    }
    free(all.items);
    free(family.items);
    return family.count - 1;
}
