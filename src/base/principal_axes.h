#ifndef PHYSICS_BASE_PRINCIPAL_AXES_H
#define PHYSICS_BASE_PRINCIPAL_AXES_H

#include "base/vec.h"

/* Returns the principal moments of a symmetric tensor, and stores the rotation R with tensor = R diag(moments) R^T. A
 * diagonal tensor gives the identity. */
vec phyi_principal_axes(const double tensor[3][3], phy_quat *rotation);

#endif
