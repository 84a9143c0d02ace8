/* Random arguments. Each may be bad when the player's call spoils. */
#ifndef TRUST_ARGUMENTS_H
#define TRUST_ARGUMENTS_H

#include "player.h"

/* These two are never bad. */
unsigned pick(player *p, unsigned count);
bool chance(player *p, unsigned one_in);

/* Whether to make an argument bad. */
bool spoiled(player *p, unsigned one_in);

float number(player *p, float least, float most);
phy_vec3 vector(player *p, float size);
int choice(player *p, int count);

/* The pointer, or NULL. */
void *required(player *p, void *pointer);

/* The def, or NULL, or the def with a size that none has. */
void *given(player *p, void *def);

phy_world *world(player *p);
phy_node node(player *p);
phy_node parent(player *p); /* often none */
phy_body body(player *p);
phy_collider collider(player *p);
phy_joint joint(player *p);

phy_body_type body_type(player *p);
phy_dof dof(player *p);
const char *name(player *p);
phy_pose pose(player *p);
phy_pose offset(player *p);
phy_vec3 scale(player *p);
phy_vec3 spin(player *p);
phy_filter filter(player *p);
phy_wide_filter wide_filter(player *p);
int32_t group(player *p);
phy_material material(player *p);
phy_drive_target target(player *p);

/* A mesh lasts until the call has ended. It is NULL, with the error recorded, if it was refused. */
phy_mesh *mesh(player *p);
phy_shape shape(player *p);

phy_body_def body_def(player *p);
phy_collider_def collider_def(player *p);

/* Whether it has cut saved data short or changed a byte of it. */
bool damage(player *p, phy_buffer *saved);

#endif
