#include "hud.h"

#include <stdio.h>

static const float text_height = 16, line_height = 19, title_height = 26, padding = 10;
static const color ink = {0.95f, 0.96f, 0.98f, 1}, faint = {0.72f, 0.77f, 0.83f, 1}, accent = {1, 0.78f, 0.35f, 1};
static const color backing = {0.09f, 0.11f, 0.15f, 0.82f};

static const char *const keys[][2] = {
    {"drag", "move a body, or orbit"},
    {"right drag", "pan"},
    {"wheel", "zoom"},
    {"F", "fire a ball"},
    {"Space", "pause"},
    {"N", "next step"},
    {"Backspace", "rewind"},
    {"R", "reset"},
    {"E", "swap engine"},
    {"S", "side by side"},
    {"M", "scenes"},
    {"J", "joints"},
    {"C", "contacts"},
    {"B", "bounds"},
    {"X", "see through"},
    {"H", "hide keys"},
    {"Esc", "quit"},
};

static float width_of(const char *text, float height) {
    return (float)strlen(text) * height / 2;
}

static void draw_figures(overlay *sheet, const session *state, const pane *view, rectangle area) {
    const phy_stats stats = phy_world_stats(view->loaded.world);
    const char *mode = state->paused ? "  paused" : "";
    char lines[3][96];
    const char *folder_end = strrchr(state->options.scene, '/');
    snprintf(lines[0], sizeof lines[0], "%.40s at %.2f s%s", folder_end ? folder_end + 1 : state->options.scene,
             phy_world_time(view->loaded.world), state->rewinding ? "  rewinding" : mode);
    snprintf(lines[1], sizeof lines[1], "%u bodies, %u awake", stats.bodies, stats.awake_bodies);
    snprintf(lines[2], sizeof lines[2], "%u joints, %u contacts", stats.joints, stats.contacts);
    char cost[32];
    snprintf(cost, sizeof cost, "%.2f ms a step", 1000 * view->step_seconds);
    const char *name = phy_backend_name(pane_backend(view));
    const float width = fmaxf(width_of(name, title_height) + 17 * text_height / 2, width_of(lines[0], text_height));
    const float x = area.x + 2 * padding, right = area.x + area.width;
    overlay_panel(
        sheet, (rectangle){x - padding, padding, width + 2 * padding, title_height + 3 * line_height + 1.5f * padding},
        backing);
    const float after = overlay_text(sheet, x, 1.5f * padding, right, title_height, accent, name);
    overlay_text(sheet, after + padding, 1.5f * padding + 7, right, text_height, ink, cost);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        overlay_text(sheet, x, 1.7f * padding + title_height + (float)i * line_height, right, text_height, faint,
                     lines[i]);
    }
}

/* Flows the keys into rows from `top` down, and returns how many rows they take. With no sheet it only counts. */
static float flow_keys(overlay *sheet, float width, float top) {
    float x = padding, row = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const float length = width_of(keys[i][0], text_height) + text_height / 2 + width_of(keys[i][1], text_height);
        if (x > padding && x + length > width - padding) {
            x = padding;
            row++;
        }
        if (sheet) {
            const float after = overlay_text(sheet, x, top + row * line_height, width, text_height, accent, keys[i][0]);
            overlay_text(sheet, after + text_height / 2, top + row * line_height, width, text_height, ink, keys[i][1]);
        }
        x += length + 1.25f * text_height;
    }
    return row + 1;
}

/* These two stack upward from `bottom`. */
static float draw_keys(overlay *sheet, float width, float bottom) {
    const float height = flow_keys(NULL, width, 0) * line_height + padding;
    overlay_panel(sheet, (rectangle){0, bottom - height, width, height}, backing);
    flow_keys(sheet, width, bottom - height + 0.6f * padding);
    return bottom - height;
}

static void draw_notice(overlay *sheet, const char *notice, float width, float bottom) {
    const size_t per_row = (size_t)fmaxf((width - 2 * padding) / (text_height / 2), 1);
    const size_t rows = (strlen(notice) + per_row - 1) / per_row;
    const float top = bottom - (float)rows * line_height - padding;
    overlay_panel(sheet, (rectangle){0, top, width, bottom - top}, (color){0.55f, 0.1f, 0.1f, 0.92f});
    for (size_t row = 0; row < rows; row++) {
        overlay_text(sheet, padding, top + 0.6f * padding + (float)row * line_height, width - padding, text_height, ink,
                     notice + row * per_row);
    }
}

/* The rows, without the padding around them. */
static rectangle menu_area(float width, float height) {
    const float menu_width = fminf(width - 4 * padding, 900), menu_height = (float)scene_count() * (line_height + 3);
    return (rectangle){roundf((width - menu_width) / 2), roundf(fmaxf((height - menu_height) / 2, padding)), menu_width,
                       menu_height};
}

static void draw_menu(overlay *sheet, size_t choice, float width, float height) {
    const rectangle area = menu_area(width, height);
    const float row_height = area.height / (float)scene_count(), right = area.x + area.width;
    overlay_panel(sheet,
                  (rectangle){area.x - padding, area.y - padding, area.width + 2 * padding, area.height + 2 * padding},
                  (color){backing.red, backing.green, backing.blue, 0.95f});
    overlay_panel(sheet, (rectangle){area.x, area.y + (float)choice * row_height, area.width, row_height},
                  (color){1, 1, 1, 0.16f});
    for (size_t i = 0; i < scene_count(); i++) {
        const float y = area.y + (float)i * row_height + 3;
        const scene_text description = scene_describe(scene_at(i));
        overlay_text(sheet, area.x + padding, y, right, text_height, i == choice ? accent : ink, scene_at(i)->name);
        overlay_text(sheet, area.x + padding + 8 * text_height, y, right, text_height, faint, description.text);
    }
}

size_t hud_menu_row_at(float width, float height, float x, float y) {
    const rectangle area = menu_area(width, height);
    if (x < area.x || x >= area.x + area.width || y < area.y || y >= area.y + area.height) {
        return scene_count();
    }
    return (size_t)((y - area.y) / area.height * (float)scene_count());
}

void hud_draw(overlay *sheet, const session *state, float width, float height) {
    const float pane_width = width / (float)state->pane_count;
    const float bottom = state->show_keys ? draw_keys(sheet, width, height) : height;
    for (size_t i = 0; i < state->pane_count; i++) {
        const float left = roundf((float)i * pane_width);
        if (i > 0) {
            overlay_panel(sheet, (rectangle){left - 1, 0, 2, bottom}, backing);
        }
        draw_figures(sheet, state, &state->panes[i], (rectangle){left, 0, pane_width, height});
    }

    if (state->notice[0]) {
        draw_notice(sheet, state->notice, width, bottom);
    }
    if (state->show_menu) {
        draw_menu(sheet, state->menu_choice, width, height);
    }
}
