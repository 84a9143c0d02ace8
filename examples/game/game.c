#include "game.h"

#include <math.h>

#define STEP_SECONDS (1.0 / 60)
#define LONGEST_FRAME 0.1 /* s; after a longer stall the game does not try to catch up */
#define WALK_SPEED 4.0f
#define JUMP_SPEED 5.0f
#define THUD_SPEED 1.0f /* m/s; a gentler touch makes no noise */
#define ABYSS (-12.0f)

static phy_vec3 walking_velocity(key_set keys) {
    const phy_vec3 direction = {(float)(!!(keys & KEY_RIGHT) - !!(keys & KEY_LEFT)), 0,
                                (float)(!!(keys & KEY_NEARER) - !!(keys & KEY_FARTHER))};
    return phy_vec3_scale(direction, WALK_SPEED / fmaxf(1, phy_vec3_length(direction)));
}

/* Input is read once for each step, so a recording replays the same at any frame rate. */
static void before_step(phy_world *world, double dt, void *context) {
    game_state *game = context;
    const key_set keys = game->replay ? script_next(game->replay) : game->keys;
    const key_set pressed = keys & ~game->last_keys;
    game->last_keys = keys;
    if (game->recording) {
        script_append(game->recording, keys);
    }

    level_run_machines(world, &game->level, dt);
    if (pressed & KEY_JUMP) {
        phy_character_jump(world, game->level.player, JUMP_SPEED);
    }
    phy_character_move(world, game->level.player, walking_velocity(keys), dt);
    game->wants_restart =
        (pressed & KEY_RESTART) || phy_character_state_of(world, game->level.player).pose.position.y < ABYSS;
}

static bool save_checkpoint(game_state *game) {
    game->saved_progress = game->progress;
    return phy_world_save(game->world, &game->saved_world) == PHY_OK;
}

/* Gems that were taken since the save come back, and the level's handles stay valid. */
static bool restore_checkpoint(game_state *game) {
    game->progress = game->saved_progress;
    game->wants_restart = false;
    game->last_thud = (phy_body){0};
    game->restarts += 1;
    return phy_world_restore(game->world, game->saved_world.data, game->saved_world.size) == PHY_OK;
}

static void enter_trigger(game_state *game, phy_body trigger, level_role role) {
    if (role == ROLE_GEM) {
        phy_body_destroy(game->world, trigger);
        game->progress.gems += 1;
    } else if (role == ROLE_CHECKPOINT) {
        game->progress.past_checkpoint = true;
    } else if (role == ROLE_GOAL) {
        game->progress.won = game->progress.gems == LEVEL_GEMS;
    }
}

static void hear_contact(game_state *game, phy_body body, level_role role) {
    if (role == ROLE_CRATE || role == ROLE_RED_CRATE) {
        game->thuds += 1;
        game->last_thud = body;
        game->last_thud_time = phy_world_time(game->world);
    }
}

static void handle_events(game_state *game) {
    for (size_t index = 0; index < phy_world_event_count(game->world); ++index) {
        const phy_event *event = phy_world_event(game->world, index);
        if (event->type == PHY_TRIGGER_ENTER && event->user_data_b == ROLE_PLAYER) {
            enter_trigger(game, event->body_a, (level_role)event->user_data_a);
        } else if (event->type == PHY_CONTACT_BEGIN && event->approach_speed > THUD_SPEED) {
            hear_contact(game, event->body_a, (level_role)event->user_data_a);
            hear_contact(game, event->body_b, (level_role)event->user_data_b);
        }
    }
}

bool game_start(game_state *game, const phy_backend *backend) {
    phy_world_def def = phy_world_def_default(backend);
    def.fixed_dt = STEP_SECONDS;
    def.before_step = before_step;
    def.context = game;
    *game = (game_state){.world = phy_world_create(&def)};
    return game->world && level_build(game->world, &game->level) && save_checkpoint(game);
}

/* The frame is fed in pieces of at most one step, so that the rules act after the same step at any frame rate. */
bool game_advance(game_state *game, double elapsed) {
    double left = fmin(elapsed, LONGEST_FRAME);
    while (left > 0 && !game->progress.won) {
        if (phy_world_update(game->world, fmin(left, STEP_SECONDS)) != PHY_OK) {
            return false;
        }
        left -= STEP_SECONDS;
        handle_events(game);
        if (game->wants_restart) {
            return restore_checkpoint(game);
        }
        if (game->progress.past_checkpoint && !game->saved_progress.past_checkpoint && !save_checkpoint(game)) {
            return false;
        }
    }
    return true;
}

void game_end(game_state *game) {
    phy_buffer_free(&game->saved_world);
    phy_world_destroy(game->world);
}
