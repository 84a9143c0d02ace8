/* The topics of the suite: each is the cases of one file. */
#ifndef CONTRACT_TOPICS_H
#define CONTRACT_TOPICS_H

#include "measure.h"
#include "observe.h"

typedef struct topic {
    const char *name;
    const test_case *cases;
    size_t count;
} topic;

/* Defines a topic from its cases. List it below. */
#define TOPIC(name, ...)                                                                                               \
    static const test_case cases[] = {__VA_ARGS__};                                                                    \
    const topic name##_topic = {#name, cases, COUNT(cases)}

/* clang-format off */
#define MECHANICS_TOPICS(X) \
    X(flight) X(support) X(friction) X(impact) X(drives) X(linkages) \
    X(fast_bodies) X(terrain) X(surfaces) X(planar) X(statics) X(heaps) \
    X(containment) X(seams) X(normals) \
    X(mechanisms) X(extremes) X(multiple_impacts) X(armature) X(tendons) \
    X(chains) X(joint_loads)

#define RULE_TOPICS(X) \
    X(capabilities) X(stepping) X(errors) X(nodes) X(bodies) X(mass) \
    X(kinematics) X(sleep) X(contact) X(joints) X(joint_input) X(joint_drives) \
    X(events) X(triggers) X(queries) X(saved_state) X(swapping) X(recovery) \
    X(threads) X(memory) X(jointed_bodies) X(awkward_joints) X(spawning) X(joint_edits) \
    X(settings) X(filters) X(contact_control) X(shapes_2d)
/* clang-format on */

#define DECLARE_TOPIC(name) extern const topic name##_topic;
MECHANICS_TOPICS(DECLARE_TOPIC)
RULE_TOPICS(DECLARE_TOPIC)

#endif
