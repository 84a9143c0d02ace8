/* The constants of a snapshot, which is the bytes of a saved world. docs/saved-state.md describes the format. */
#ifndef PHYSICS_CORE_SNAPSHOT_FORMAT_H
#define PHYSICS_CORE_SNAPSHOT_FORMAT_H

#include "base/fail.h"

#define PHYI_SNAPSHOT_MAGIC "PHYWORLD"

enum {
    PHYI_SNAPSHOT_VERSION = 2, /* the one that is written; every earlier one is read */
    PHYI_MAGIC_SIZE = 8,
    PHYI_HEADER_SIZE = 24,     /* magic, version, flags and size */
    PHYI_CHECKSUM_SIZE = 8,    /* at the end */
    PHYI_SECTION_ALIGNMENT = 8 /* of the backend's bytes */
};

/* Records PHY_ERROR_FORMAT, and is false. */
#define PHYI_MALFORMED(...) (phyi_fail(PHY_ERROR_FORMAT, __VA_ARGS__), false)

#endif
