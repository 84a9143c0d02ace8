/* Depenetration. Each overlap gives a separating plane. The mover goes toward the nearest point that is outside them
 * all, and tests again. */
#ifndef PHYSICS_KIT_CHARACTER_DEPENETRATE_H
#define PHYSICS_KIT_CHARACTER_DEPENETRATE_H

#include "kit/character/mover.h"

/* Takes it out of whatever it overlaps. Returns ground that pushed it up, or a zero hit. */
phy_hit phyi_mover_depenetrate(phyi_mover *mover);

#endif
