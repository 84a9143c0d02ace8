#include "core/store/records.h"

#include <string.h>

static phy_vec3 without_axes(phy_vec3 v, uint32_t axes) {
    return (phy_vec3){axes & PHY_LOCK_X ? 0 : v.x, axes & PHY_LOCK_Y ? 0 : v.y, axes & PHY_LOCK_Z ? 0 : v.z};
}

void phyi_body_apply_locks(phy_scene_body *body) {
    if (body->type == PHY_DYNAMIC) {
        body->state.linear_velocity = without_axes(body->state.linear_velocity, body->locks);
        body->state.angular_velocity = without_axes(body->state.angular_velocity, body->locks / PHY_LOCK_RX);
    }
}

bool phyi_bytes_assign(phyi_bytes *bytes, const phy_allocator *allocator, const void *data, size_t size) {
    /* `data` may point into the present contents. It is then no longer than they are, so nothing is reallocated. */
    if (size > 0 && !PHYI_RESERVE(allocator, *bytes, size + 1)) {
        return false;
    }
    if (size > 0) {
        (void)(data ? memmove(bytes->items, data, size) : memset(bytes->items, 0, size));
        bytes->items[size] = '\0';
    }
    bytes->count = (uint32_t)size;
    return true;
}
