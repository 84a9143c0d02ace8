/* Random arguments. Each may be bad when the player's call spoils. */
#ifndef TRUST_ARGUMENTS_H
#define TRUST_ARGUMENTS_H

#include "player.h"

phy_node node(player *p);
phy_node parent(player *p); /* often none */
phy_body body(player *p);
phy_collider collider(player *p);
phy_joint joint(player *p);
phy_character character(player *p);

phy_body_type body_type(player *p);
phy_dof dof(player *p);
const char *name(player *p);
phy_pose pose(player *p);
phy_pose offset(player *p);
phy_vec3 scale(player *p);
phy_vec3 spin(player *p);
phy_range limits(player *p);
phy_spring spring(player *p);
phy_material material(player *p);

/* The caller releases its mesh. */
phy_shape shape(player *p);

#endif
