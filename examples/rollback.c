/* Rollback networking. Two peers each run the whole game. A peer's own input acts at once, while the other's arrives
 * up to 8 frames late; until it does, the peer guesses that it has not changed. When a guess proves wrong, the peer
 * restores the frame in question and replays. Usage: rollback [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    FRAMES = 3600,
    LONGEST_DELAY = 8,
    SAVES = LONGEST_DELAY + 1,
    CRATES = 6
};

/* What a player's stick says: -1, 0 or 1 along each axis. */
typedef struct input {
    int x, z;
} input;

typedef struct peer {
    phy_world *world;
    phy_body balls[2];
    int player;
    input inputs[FRAMES][2];    /* the other player's are guesses from `received` on */
    int received;               /* how many of the other player's inputs have arrived */
    phy_buffer saves[SAVES];    /* the world before each of the latest frames */
    uint64_t checksums[FRAMES]; /* after each frame */
    int rollbacks, replayed_frames;
} peer;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static int random_below(uint32_t *state, uint32_t bound) {
    *state = *state * 1664525u + 1013904223u;
    return (int)((*state >> 16) % bound);
}

static phy_body add_body(phy_world *world, phy_body_type type, phy_shape shape, phy_pose pose) {
    phy_body_def def = phy_body_def_default(type);
    def.pose = pose;
    const phy_body body = phy_body_create(world, &def);
    phy_collider_def collider = phy_collider_def_default(shape);
    collider.material.density = 20;
    collider.material.restitution = 0.3f;
    phy_collider_create(world, body, &collider);
    return body;
}

/* A walled arena with a ball for each player, a tower of crates and a turnstile. */
static void start_game(peer *self, const phy_backend *backend, int player) {
    phy_world_def def = phy_world_def_default(backend);
    def.required.features = PHY_FEATURE_SNAPSHOTS;
    def.required.determinism = PHY_DETERMINISM_SAME_BUILD;
    def.on_error = stop_on_error;
    phy_world *world = phy_world_create(&def);
    self->world = world;
    self->player = player;

    add_body(world, PHY_STATIC, phy_shape_plane(), phy_pose_identity());
    for (int side = 0; side < 2; ++side) {
        const float sign = side ? 1.0f : -1.0f;
        add_body(world, PHY_STATIC, phy_shape_box((phy_vec3){0.5f, 3, 4}), phy_pose_at(4 * sign, 3, 0));
        add_body(world, PHY_STATIC, phy_shape_box((phy_vec3){4, 3, 0.5f}), phy_pose_at(0, 3, 4 * sign));
        self->balls[side] = add_body(world, PHY_DYNAMIC, phy_shape_sphere(0.5f), phy_pose_at(2.5f * sign, 0.5f, 0));
    }
    for (int crate = 0; crate < CRATES; ++crate) {
        const phy_pose pose = phy_pose_at(0, 0.3f + 0.6f * (float)crate, 1.5f);
        add_body(world, PHY_DYNAMIC, phy_shape_box((phy_vec3){0.3f, 0.3f, 0.3f}), pose);
    }
    const phy_pose pivot = phy_pose_at(0, 0.5f, -1);
    const phy_body turnstile = add_body(world, PHY_DYNAMIC, phy_shape_box((phy_vec3){1.2f, 0.4f, 0.1f}), pivot);
    const phy_joint_def axle =
        phy_joint_def_revolute(world, (phy_body){0}, turnstile, pivot.position, (phy_vec3){0, 1, 0});
    phy_joint_create(world, &axle);
}

static void end_game(peer *self) {
    for (int index = 0; index < SAVES; ++index) {
        phy_buffer_free(&self->saves[index]);
    }
    phy_world_destroy(self->world);
}

static void play_frame(peer *self, int frame) {
    if (frame >= self->received && frame > 0) {
        self->inputs[frame][!self->player] = self->inputs[frame - 1][!self->player];
    }
    phy_world_save_light(self->world, &self->saves[frame % SAVES]);
    for (int player = 0; player < 2; ++player) {
        const input stick = self->inputs[frame][player];
        if (stick.x || stick.z) {
            const phy_vec3 push = {100 * (float)stick.x, 0, 100 * (float)stick.z};
            phy_body_apply_force(self->world, self->balls[player], push);
        }
    }
    phy_world_step(self->world);
    self->checksums[frame] = phy_world_checksum(self->world);
}

/* Takes the other peer's inputs below frame `count`, when `played` frames have been played here. */
static void receive(peer *self, const peer *other, int count, int played) {
    int first_wrong = played;
    for (; self->received < count; ++self->received) {
        const input truth = other->inputs[self->received][other->player];
        input *guess = &self->inputs[self->received][other->player];
        if (first_wrong == played && (guess->x != truth.x || guess->z != truth.z)) {
            first_wrong = self->received;
        }
        *guess = truth;
    }
    if (first_wrong < played) {
        const phy_buffer *save = &self->saves[first_wrong % SAVES];
        phy_world_restore(self->world, save->data, save->size);
        for (int frame = first_wrong; frame < played; ++frame) {
            play_frame(self, frame);
        }
        self->rollbacks += 1;
        self->replayed_frames += played - first_wrong;
    }
}

int main(int argc, char **argv) {
    const phy_backend *backend = phy_backend_load(argc > 1 ? argv[1] : "builtin");
    if (!backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    static peer peers[2];
    start_game(&peers[0], backend, 0);
    start_game(&peers[1], backend, 1);

    uint32_t random = 1;
    input sticks[2] = {{0, 0}, {0, 0}};
    for (int frame = 0; frame < FRAMES; ++frame) {
        for (int player = 0; player < 2; ++player) {
            if (random_below(&random, 12) == 0) {
                sticks[player].x = random_below(&random, 3) - 1;
                sticks[player].z = random_below(&random, 3) - 1;
            }
            /* The lag wanders from 1 to 8 frames and back, out of step between the two directions. */
            const int delay = 1 + abs((frame / 40 + 5 * player) % (2 * LONGEST_DELAY - 2) - (LONGEST_DELAY - 1));
            peers[player].inputs[frame][player] = sticks[player];
            receive(&peers[player], &peers[!player], frame + 1 - delay, frame);
            play_frame(&peers[player], frame);
        }
    }
    receive(&peers[0], &peers[1], FRAMES, FRAMES);
    receive(&peers[1], &peers[0], FRAMES, FRAMES);

    int agreed = 0;
    for (int frame = 0; frame < FRAMES; ++frame) {
        agreed += peers[0].checksums[frame] == peers[1].checksums[frame];
    }
    for (int player = 0; player < 2; ++player) {
        printf("peer %d rolled back %d times and replayed %d frames\n", player, peers[player].rollbacks,
               peers[player].replayed_frames);
        end_game(&peers[player]);
    }
    printf("the peers agree on the checksums of %d of %d frames\n", agreed, FRAMES);
    return agreed == FRAMES ? EXIT_SUCCESS : EXIT_FAILURE;
}
