/* What a trial needs of the backend. Each function returns if the backend declares it. Otherwise it asserts that
 * asking for it is refused, and ends the trial. The builders in scene.h call these for what they are given. */
#ifndef SUPPORT_REQUIRE_H
#define SUPPORT_REQUIRE_H

#include "trial.h"

phy_capabilities declared(void);

void require_feature(uint64_t features); /* one or several */
void require_shape(phy_shape_type type);
void require_joint(phy_joint_type type);
void require_determinism(phy_determinism determinism);
void require_accuracy(phy_accuracy accuracy);

#endif
