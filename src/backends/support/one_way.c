#include "backends/support/one_way.h"

#include "base/values.h"

phyi_one_way phyi_one_way_begin(const phy_scene_collider *a, phy_quat rotation_a, const phy_scene_collider *b,
                                phy_quat rotation_b, phyi_one_way_state state) {
    return (phyi_one_way){phy_quat_rotate(rotation_a, a->one_way), phy_quat_rotate(rotation_b, b->one_way), state,
                          false, INFINITY};
}

bool phyi_one_way_blocks(phyi_one_way *self, phy_vec3 normal, float separation) {
    const float judged = self->state == PHYI_ONE_WAY_BLOCKED ? 0 : separation;
    const bool blocks =
        self->state != PHYI_ONE_WAY_PASSING &&
        (phyi_is_zero(self->side_a) || phy_one_way_stops(self->side_a, normal, judged)) &&
        (phyi_is_zero(self->side_b) || phy_one_way_stops(self->side_b, phy_vec3_negate(normal), judged));
    self->blocked = self->blocked || blocks;
    self->separation = fminf(self->separation, separation);
    return blocks;
}

phyi_one_way_state phyi_one_way_end(const phyi_one_way *self) {
    if (self->blocked) {
        return PHYI_ONE_WAY_BLOCKED;
    }
    const float apart = self->state == PHYI_ONE_WAY_PASSING ? PHY_PART_DISTANCE : 0;
    return self->separation < apart ? PHYI_ONE_WAY_PASSING : PHYI_ONE_WAY_APART;
}
