/* The ids inside handles. From the high bits down, an id is a serial number, a kind and a slot. So ids are ordered by
 * creation, and none is issued twice. */
#ifndef PHYSICS_CORE_STORE_ID_H
#define PHYSICS_CORE_STORE_ID_H

#include <stdint.h>

typedef enum phyi_kind {
    PHYI_NODE = 0,
    PHYI_BODY,
    PHYI_COLLIDER,
    PHYI_JOINT,
    PHYI_KIND_COUNT
} phyi_kind;
enum {
    PHYI_SLOT_BITS = 24,
    PHYI_SERIAL_SHIFT = PHYI_SLOT_BITS + 2
};
#define PHYI_LAST_SERIAL (UINT64_MAX >> PHYI_SERIAL_SHIFT)

static inline uint32_t phyi_id_slot(uint64_t id) {
    return (uint32_t)id & ((1u << PHYI_SLOT_BITS) - 1);
}

static inline phyi_kind phyi_id_kind(uint64_t id) {
    return (phyi_kind)((id >> PHYI_SLOT_BITS) & 3);
}

static inline const char *phyi_kind_name(phyi_kind kind) {
    static const char *const names[PHYI_KIND_COUNT] = {"node", "body", "collider", "joint"};
    return names[kind];
}

#endif
