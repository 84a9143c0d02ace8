/* MuJoCo has one handler of errors and warnings for the whole process, and it belongs to the game. While any thread is
 * catching messages, a handler of ours stands in for it, and passes on to it those of all other threads. */
#include "backends/mujoco/engine/version.h"

#include <physics/mujoco.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local phy_mujoco_message_fn *catcher;

/* The lock is held for a few instructions, and guards the count and the game's handlers. */
static atomic_flag busy = ATOMIC_FLAG_INIT;
static unsigned catching_threads;

static void lock(void) {
    while (atomic_flag_test_and_set_explicit(&busy, memory_order_acquire)) {
    }
}

static void unlock(void) {
    atomic_flag_clear_explicit(&busy, memory_order_release);
}

#if PMJ_HAS_LOG_HANDLER

static mjfLogHandler games_handler;

static void on_message(const mjLogMessage *message) {
    if (!catcher) {
        lock();
        const mjfLogHandler handler = games_handler;
        unlock();
        handler(message);
    } else if (message->level == mjLOG_ERROR || message->level == mjLOG_WARNING) {
        catcher(message->subject, message->level == mjLOG_ERROR);
    }
}

static void stand_in(void) {
    games_handler = mju_setLogHandler(on_message);
}

/* A handler that the game has set in the meantime stays. */
static void stand_down(void) {
    const mjfLogHandler latest = mju_setLogHandler(games_handler);
    if (latest != on_message) {
        mju_setLogHandler(latest);
    }
}

#else

static void (*games_error_handler)(const char *text), (*games_warning_handler)(const char *text);

static void on_message(const char *text, bool is_error) {
    if (catcher) {
        catcher(text, is_error);
        return;
    }
    lock();
    void (*const handler)(const char *text) = is_error ? games_error_handler : games_warning_handler;
    unlock();
    if (handler) {
        handler(text);
        return;
    }

    /* The message is the game's, and gets what MuJoCo does when there is no handler. */
    const char *level = is_error ? "ERROR" : "WARNING";
    mju_writeLog(level, text);
    printf("%s: %s\n\n", level, text);
    if (is_error) {
        exit(EXIT_FAILURE);
    }
}

static void on_error(const char *text) {
    on_message(text, true);
}

static void on_warning(const char *text) {
    on_message(text, false);
}

static void stand_in(void) {
    games_error_handler = mju_user_error;
    games_warning_handler = mju_user_warning;
    mju_user_error = on_error;
    mju_user_warning = on_warning;
}

static void stand_down(void) {
    mju_user_error = mju_user_error == on_error ? games_error_handler : mju_user_error;
    mju_user_warning = mju_user_warning == on_warning ? games_warning_handler : mju_user_warning;
}

#endif

phy_mujoco_message_fn *phy_mujoco_catch_messages(phy_mujoco_message_fn *handler) {
    phy_mujoco_message_fn *const earlier = catcher;
    catcher = handler;
    if (!earlier != !handler) {
        lock();
        if (handler && catching_threads++ == 0) {
            stand_in();
        } else if (!handler && --catching_threads == 0) {
            stand_down();
        }
        unlock();
    }
    return earlier;
}
