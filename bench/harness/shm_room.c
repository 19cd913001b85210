#include "harness/shm_room.h"

#include <sys/statvfs.h>

int64_t shm_room(void)
{
    struct statvfs about;
    if (statvfs("/dev/shm", &about) != 0 || about.f_blocks == 0)
        return INT64_MAX;
    return (int64_t)(about.f_bavail * about.f_frsize);
}
