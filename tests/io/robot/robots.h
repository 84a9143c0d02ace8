/* Loading small robot files. */
#ifndef IO_ROBOTS_H
#define IO_ROBOTS_H

#include "files.h"

#include <physics/robot.h>

/* These keep the result for the length of the trial. The first two give NULL for a refusal. */
const phy_robot *try_file(phy_world *world, const char *path, const phy_robot_def *def);
const phy_robot *try_text(phy_world *world, const char *text, const phy_robot_def *def);
const phy_robot *load_text(phy_world *world, const char *text);

/* Fails the trial, with the loader's message, for NULL. */
const phy_robot *loaded(const phy_robot *robot);

phy_joint joint_named(const phy_robot *robot, const char *name);

/* A def whose one search path is the given folder. */
phy_robot_def searching(const char *const *folder);

/* A text that must be refused with a message, and leave no object. */
typedef struct flawed_text {
    const char *text, *message;
} flawed_text;

void expect_refusals(const char *root, const flawed_text *flaws, size_t count);

#endif
