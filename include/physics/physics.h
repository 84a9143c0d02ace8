/* libphysics: describe a game's physics once, and run it on the builtin engine, Bullet or MuJoCo. */
#ifndef PHYSICS_PHYSICS_H
#define PHYSICS_PHYSICS_H

#include <physics/body.h>
#include <physics/capabilities.h>
#include <physics/character.h>
#include <physics/collider.h>
#include <physics/contact_control.h>
#include <physics/debug_draw.h>
#include <physics/error.h>
#include <physics/event.h>
#include <physics/explosion.h>
#include <physics/joint.h>
#include <physics/math.h>
#include <physics/mesh.h>
#include <physics/node.h>
#include <physics/query.h>
#include <physics/ragdoll.h>
#include <physics/rig.h>
#include <physics/shape.h>
#include <physics/snapshot.h>
#include <physics/types.h>
#include <physics/vehicle.h>
#include <physics/water.h>
#include <physics/worker.h>
#include <physics/world.h>

#endif
