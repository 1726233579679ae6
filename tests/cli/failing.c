/* Preloaded, this makes the system call named by $FAIL fail, as other file systems and full machines do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int fails(const char *name, int error) {
    const char *wanted = getenv("FAIL");
    if (!wanted || strcmp(wanted, name)) return 0;
    errno = error;
    return 1;
}

#define REAL(name) ((int (*)())dlsym(RTLD_NEXT, #name))

int close(int fd) {
    int written = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY && lseek(fd, 0, SEEK_CUR) > 0;
    int result = REAL(close)(fd);
    return written && fails("close", EDQUOT) ? -1 : result;
}

int fchmod(int fd, mode_t mode) { return fails("fchmod", EPERM) ? -1 : REAL(fchmod)(fd, mode); }

int flock(int fd, int operation) { return fails("flock", ENOSYS) ? -1 : REAL(flock)(fd, operation); }

int rename(const char *from, const char *to) {
    return fails("mounted", EBUSY) || fails("rename", EIO) ? -1 : REAL(rename)(from, to);
}

/* The first thread watches for signals. */
int pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*job)(void *), void *argument) {
    static int started;
    return started++ && fails("threads", EAGAIN) ? EAGAIN : REAL(pthread_create)(thread, options, job, argument);
}

/* Rust panics when the clock fails, which stands in for a bug on a worker. */
int clock_gettime(clockid_t clock, struct timespec *time) {
    return gettid() != getpid() && fails("clock", EINVAL) ? -1 : REAL(clock_gettime)(clock, time);
}
