#include "run/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/mapping.h"

// The real terminal turns newlines into CR LF, so this one must not.
static bool open_terminal(struct relay *relay) {
    struct termios modes;
    char name[64];
    if (tcgetattr(relay->destination, &modes) != 0 ||
        (relay->source = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
        return false;
    modes.c_oflag &= ~OPOST;
    if (unlockpt(relay->source) != 0 || ptsname_r(relay->source, name, sizeof(name)) != 0 ||
        (relay->job_end = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0 ||
        tcsetattr(relay->job_end, TCSANOW, &modes) != 0) {
        relay_close(relay);
        return false;
    }
    relay_copy_window_size(relay);
    return true;
}

struct error *relay_open(struct relay *relay, int destination) {
    relay->destination = destination;
    relay->source = relay->job_end = -1;
    int ends[2];
    if (open_terminal(relay))
        return NULL;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno("cannot make a pipe");
    relay->source = ends[0];
    relay->job_end = ends[1];
    return NULL;
}

// A full disk loses output, as it would without cuwhy, but is no reason to end the job.
void relay_pump(struct relay *relay) {
    uint8_t buffer[64 << 10];
    ssize_t size = read(relay->source, buffer, sizeof(buffer));
    if (size > 0) {
        bool is_written = write_fully(relay->destination, (struct bytes){buffer, size});
        if (!is_written && errno == EPIPE)
            relay_close(relay);
        relay->is_mid_line = buffer[size - 1] != '\n';
        relay->listen(relay->context, (struct bytes){buffer, size});
    } else if (!size || errno != EINTR) {
        relay_close(relay);
    }
}

void relay_copy_window_size(const struct relay *relay) {
    struct winsize size;
    if (relay->source >= 0 && ioctl(relay->destination, TIOCGWINSZ, &size) == 0)
        ioctl(relay->source, TIOCSWINSZ, &size);
}

void relay_close(struct relay *relay) {
    if (relay->source >= 0)
        close(relay->source);
    if (relay->job_end >= 0)
        close(relay->job_end);
    relay->source = relay->job_end = -1;
}
