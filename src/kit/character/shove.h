/* What dynamic bodies do to a character. To the solver its capsule has infinite mass, so momentum is shared out here.
 *
 * After a step, the impulses that the solver gave bodies at the capsule are taken back and solved again with the
 * character's real mass. That alone would leave a car standing still for one step, so a blow from a heavier body is
 * also foreseen, and solved before the step. */
#ifndef PHYSICS_KIT_CHARACTER_SHOVE_H
#define PHYSICS_KIT_CHARACTER_SHOVE_H

#include "kit/character/mover.h"

/* Solves the last step's contacts again, and brakes a skid. `record` is as the last move left it, and `walk` is the
 * velocity that the game asks for. */
void phyi_mover_settle_contacts(phyi_mover *mover, phy_world *world, const phyi_character_record *record,
                                phy_vec3 walk);

/* Solves the blows of the coming step. Returns what to add to its displacement for
 * the part of the step that comes before them. */
phy_vec3 phyi_mover_foresee_blows(phyi_mover *mover, phy_world *world, const phyi_character_record *record,
                                  phy_vec3 walk, const phyi_neighbors *neighbors);

#endif
