#include "calls.h"

#include <string.h>

const call_topic *const call_topics[] = {&node_calls,  &body_calls,    &motion_calls,  &collider_calls,
                                         &joint_calls, &query_calls,   &world_calls,   &character_calls,
                                         &rig_calls,   &ragdoll_calls, &vehicle_calls, &worker_calls};
const unsigned call_topic_count = COUNT(call_topics);

const random_call *call_named(const char *name) {
    for (size_t topic = 0; topic < call_topic_count; topic++) {
        for (size_t i = 0; i < call_topics[topic]->count; i++) {
            if (strcmp(call_topics[topic]->calls[i].name, name) == 0) {
                return &call_topics[topic]->calls[i];
            }
        }
    }
    return NULL;
}

phy_status created(player *p, handle_kind kind, uint64_t id) {
    player_expect(p, (id != 0) == (recorded() == PHY_OK), "a call gives a handle or an error");
    remember(p, kind, id);
    return recorded();
}

void judge_getter(const player *p, const char *text) {
    player_expect(p, !p->now.must_fail || recorded() != PHY_OK, text);
}
