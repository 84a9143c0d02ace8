/* A moving character's queries of the world. A mover only reads the world, so a copy can try a
 * path and be thrown away. move.c has the stages of a move.
 *
 * The character rests with its full capsule touching its surroundings. It sweeps a capsule that is thinner by the skin
 * width, so that it slides along floors and walls without hitting them. */
#ifndef PHYSICS_KIT_CHARACTER_MOVER_H
#define PHYSICS_KIT_CHARACTER_MOVER_H

#include "kit/character/state.h"

/* The first query after an edit may need memory. Once this one has succeeded, none of a mover's can fail. */
phy_status phyi_mover_prepare_queries(const phy_world *world, phy_vec3 position);

phyi_mover phyi_mover_start(const phy_world *world, const phyi_character *character, float dt);

/* Moves it with no collision test. */
void phyi_mover_shift(phyi_mover *mover, phy_vec3 displacement);

/* Whether a hit, or an overlap, is on a one-way collider that lets it through. One that is moving may have come that
 * much farther into the character since its last move. */
bool phyi_mover_is_let_through(const phyi_mover *mover, const phy_hit *hit, float separation);

/* Whether something stops it short of `length` along a unit direction. The hit's distance is how far it can go. */
bool phyi_mover_cast(const phyi_mover *mover, phy_vec3 direction, float length, phy_hit *hit);

/* Whether it meets a neighbor during a displacement. The hit's distance is the share of that which it can cover. */
bool phyi_mover_cast_at(const phyi_mover *mover, const phyi_neighbor *neighbor, phy_vec3 displacement, phy_hit *hit);

/* Moves it until it is stopped. If it is, `displacement` becomes what is left. */
bool phyi_mover_advance(phyi_mover *mover, phy_vec3 *displacement, phy_hit *hit);

/* Whether a ray straight down finds ground to stand on, on one collider or, if that is none, on any. */
bool phyi_mover_find_floor(const phyi_mover *mover, phy_vec3 origin, float length, phy_collider only, phy_hit *hit);

/* Visits each obstacle that its capsule is more than `tolerance` inside, with the depth as a negative distance. */
void phyi_mover_overlaps(const phyi_mover *mover, float tolerance, phyi_overlap_fn visit, void *context);

/* Records a hit, for the game to read and for pushing. */
void phyi_mover_add_hit(phyi_mover *mover, const phy_hit *hit);

phy_material phyi_mover_ground_material(const phyi_mover *mover);

/* The velocity of what it hit. The side of a light body or of a character can stop it, and cannot carry it along. */
phy_vec3 phyi_mover_velocity_of(const phyi_mover *mover, const phy_hit *hit);

#endif
