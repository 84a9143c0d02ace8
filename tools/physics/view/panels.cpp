#include "scene.h"

#include <physics/robot.h>

#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

extern "C" {
#include "panels.h"
}

namespace {

const ImVec4 accent{1, 0.78f, 0.35f, 1}, backing{0.09f, 0.11f, 0.15f, 1};

/* In heights of the font. */
constexpr float controls_width = 22, label_width = 9.5f, margin = 0.6f;

constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                                   ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoFocusOnAppearing;
constexpr ImGuiSliderFlags logarithmic = ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoRoundToFormat;

const char *const keys[][2] = {{"Drag", "move a body, or orbit"},
                               {"Right drag", "pan"},
                               {"Wheel", "zoom"},
                               {"Ctrl click", "type a slider's value"},
                               {"F", "fire a ball"},
                               {"Space, N", "pause, next step"},
                               {"Backspace", "rewind"},
                               {"R", "reset"},
                               {"E", "next backend"},
                               {"S", "side by side"},
                               {"M", "scenes"},
                               {"J, C, B, X", "as under Show"},
                               {"H", "hide these controls"},
                               {"Esc", "quit"}};

float ems(float count) {
    return count * ImGui::GetFontSize();
}

bool section(const char *name) {
    return ImGui::CollapsingHeader(name, ImGuiTreeNodeFlags_DefaultOpen);
}

/* Returns the backend that was picked from an open list, or NULL. */
const phy_backend *pick_backend(const session *state, const phy_backend *present) {
    const phy_backend *picked = nullptr;
    for (size_t i = 0; i < state->backends.count; i++) {
        ImGui::PushID(static_cast<int>(i));
        if (ImGui::Selectable(phy_backend_name(state->backends.items[i]), state->backends.items[i] == present)) {
            picked = state->backends.items[i];
        }
        ImGui::PopID();
    }
    return picked;
}

void draw_figures(const session *state, const pane *view, int index, float left) {
    const phy_stats stats = phy_world_stats(view->loaded.world);
    const char *folder_end = std::strrchr(state->options.scene, '/');
    const char *mode = state->rewinding ? ", rewinding" : state->paused ? ", paused" : "";
    char id[32];
    std::snprintf(id, sizeof id, "figures %d", index);
    ImGui::SetNextWindowPos({left + ems(margin), ems(margin)});
    ImGui::SetNextWindowBgAlpha(0.85f);
    ImGui::Begin(id, nullptr, fixed | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoInputs);
    ImGui::PushFont(nullptr, 1.5f * ImGui::GetStyle().FontSizeBase);
    ImGui::TextColored(accent, "%s", phy_backend_name(pane_backend(view)));
    ImGui::PopFont();
    ImGui::Text("%.2f ms a step", 1000 * view->step_seconds);
    ImGui::TextDisabled("%.40s at %.2f s%s", folder_end ? folder_end + 1 : state->options.scene,
                        phy_world_time(view->loaded.world), mode);
    ImGui::TextDisabled("%u bodies, %u awake", stats.bodies, stats.awake_bodies);
    ImGui::TextDisabled("%u joints, %u contacts", stats.joints, stats.contacts);
    ImGui::End();
}

void draw_banner(const char *text, ImVec4 paint, float left, float bottom) {
    ImGui::SetNextWindowPos({left + ems(margin), bottom - ems(margin)}, ImGuiCond_Always, {0, 1});
    ImGui::PushStyleColor(ImGuiCol_WindowBg, paint);
    ImGui::Begin("banner", nullptr, fixed | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoInputs);
    ImGui::PushTextWrapPos(ImGui::GetIO().DisplaySize.x - left - 3 * ems(margin));
    ImGui::TextUnformatted(text);
    ImGui::PopTextWrapPos();
    ImGui::End();
    ImGui::PopStyleColor();
}

void draw_menu(session *state) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({size.x / 2, size.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSizeConstraints({0, 0}, size);
    ImGui::Begin("Scenes", &state->show_menu, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse);
    for (size_t i = 0; i < scene_count(); i++) {
        const bool is_open = scene_at(i) == state->panes[0].loaded.built_in.type;
        if (ImGui::Selectable(scene_at(i)->name, is_open)) {
            state->show_menu = false;
            session_load(state, scene_at(i)->name);
        }
        if (is_open) {
            ImGui::SetItemDefaultFocus();
        }
        ImGui::SameLine(ems(label_width));
        ImGui::TextDisabled("%s", scene_describe(scene_at(i)).text);
    }
    if (ImGui::IsWindowAppearing()) {
        ImGui::SetNavCursorVisible(true);
    }
    ImGui::End();
}

void draw_playback(session *state) {
    state->show_menu = ImGui::Button("Scenes") || state->show_menu;
    ImGui::SameLine();
    state->paused ^= ImGui::Button(state->paused ? "Play ###play" : "Pause###play");
    ImGui::SameLine();
    if (ImGui::Button("Step")) {
        state->paused = true;
        session_step(state);
    }
    ImGui::SameLine();
    if (ImGui::Button("Reset")) {
        session_reset(state);
    }
    ImGui::SliderFloat("rate of play", &state->rate, 0.01f, 2, "%.2f", logarithmic | ImGuiSliderFlags_AlwaysClamp);
    const stage &loaded = state->panes[0].loaded;
    if (loaded.built_in.type && loaded.built_in.type->play) {
        ImGui::Checkbox("played by the keys", &state->is_played);
    }
    if (loaded.rig.id) {
        ImGui::Checkbox("sway the avatar", &state->sways);
    }
}

void draw_backends(session *state) {
    for (size_t i = 0; i < state->pane_count; i++) {
        ImGui::PushID(static_cast<int>(i));
        if (ImGui::BeginCombo("##backend", phy_backend_name(pane_backend(&state->panes[i])))) {
            if (const phy_backend *picked = pick_backend(state, pane_backend(&state->panes[i]))) {
                session_set_backend(state, i, picked);
            }
            ImGui::EndCombo();
        }
        if (state->pane_count > 1) {
            ImGui::SameLine();
            if (ImGui::Button("Close")) {
                session_close_pane(state, i);
            }
        }
        ImGui::PopID();
    }
    if (state->pane_count < MAX_PANES && ImGui::BeginCombo("##add", "Add beside...")) {
        if (const phy_backend *picked = pick_backend(state, nullptr)) {
            session_add_pane(state, picked);
        }
        ImGui::EndCombo();
    }
}

void draw_world(session *state) {
    const phy_world *world = state->panes[0].loaded.world;
    phy_world_def def = phy_world_definition(world);
    float gravity[] = {def.gravity.x, def.gravity.y, def.gravity.z};
    auto rate = static_cast<float>(1 / def.fixed_dt);
    bool changed = (def.dimension == PHY_2D ? ImGui::SliderFloat2 : ImGui::SliderFloat3)("gravity, m/s²", gravity, -30,
                                                                                         30, "%.2f", 0);
    def.gravity = {gravity[0], gravity[1], gravity[2]};
    if (ImGui::SliderFloat("steps a second", &rate, 10, 1000, "%.0f", ImGuiSliderFlags_Logarithmic)) {
        def.fixed_dt = 1.0 / rate;
        changed = true;
    }
    changed |= ImGui::SliderFloat("least bounce, m/s", &def.min_bounce_speed, 0, 5, "%.3f", logarithmic);
    changed |= ImGui::Checkbox("bodies may sleep", &def.allow_sleep);
    if (def.allow_sleep) {
        phy_sleep_thresholds &under = def.sleep_thresholds;
        changed |= ImGui::SliderFloat("under, m/s", &under.speed, 0, 1, "%.3f", logarithmic);
        changed |= ImGui::SliderFloat("and under, m/s²", &under.acceleration, 0, 10, "%.4f", logarithmic);
        changed |= ImGui::SliderFloat("for, s", &under.time, 0, 5, "%.2f");
    }
    if (changed) {
        session_set_world(state, &def);
    }
    if (phy_body_is_valid(world, state->chosen)) {
        float mass = phy_body_mass(world, state->chosen);
        ImGui::TextColored(accent, "%s", phy_body_name(world, state->chosen));
        if (ImGui::SliderFloat("mass, kg", &mass, 0.01f, 1e4f, "%.2f", logarithmic)) {
            session_set_mass(state, state->chosen, mass);
        }
    } else {
        ImGui::TextDisabled("Click a body to set its mass.");
    }
}

/* A limit of infinity is shown as the slider's top. */
void draw_gains(session *state, coordinate axis) {
    constexpr float most = 1e9f;
    phy_drive_def drive = phy_drive_def_default();
    if (!phy_joint_drive(state->panes[0].loaded.world, axis.joint, axis.dof, &drive)) {
        return;
    }
    float max_force = fminf(drive.max_force, most);
    bool changed = ImGui::SliderFloat("stiffness", &drive.stiffness, 0, most, "%.1f", logarithmic);
    changed |= ImGui::SliderFloat("damping", &drive.damping, 0, most, "%.1f", logarithmic);
    if (ImGui::SliderFloat("most force", &max_force, 0.01f, most, max_force < most ? "%.2f" : "no limit",
                           logarithmic)) {
        drive.max_force = max_force < most || isfinite(drive.max_velocity) ? max_force : INFINITY;
        changed = true;
    }
    if (changed || ImGui::Button("Remove the drive")) {
        session_set_drive(state, axis, changed ? &drive : nullptr);
    }
}

/* What a slider spans: the coordinate's limits, and the drive's ratings, or else a likely range. */
phy_range range_of(const phy_world *world, coordinate axis, drive_goal goal, bool turns) {
    phy_drive_def drive = phy_drive_def_default();
    phy_joint_drive(world, axis.joint, axis.dof, &drive);
    const float rating = goal == GOAL_SPEED ? drive.max_velocity : drive.max_force;
    const float usual = goal == GOAL_EFFORT  ? 100.0f
                        : goal == GOAL_SPEED ? (turns ? 10.0f : 2.0f)
                                             : (turns ? PHY_PI : 2.0f);
    if (goal != GOAL_POSITION) {
        return isfinite(rating) ? phy_range{-rating, rating} : phy_range{-usual, usual};
    }
    const phy_range limits = phy_joint_definition(world, axis.joint).limits[axis.dof];
    if (limits.lower == limits.upper) {
        return {limits.lower - usual, limits.upper + usual};
    }
    return {isfinite(limits.lower) ? limits.lower : fminf(limits.upper, 0) - usual,
            isfinite(limits.upper) ? limits.upper : fmaxf(limits.lower, 0) + usual};
}

void draw_drive(session *state, coordinate axis) {
    static const char *const goals[] = {"position", "speed", "effort"};
    static const char *const formats[2][3] = {{"%.2f m", "%.2f m/s", "%.1f N"}, {"%.2f rad", "%.2f rad/s", "%.1f N m"}};
    const stage *loaded = &state->panes[0].loaded;
    const bool turns = axis.dof >= PHY_DOF_RX || phy_joint_definition(loaded->world, axis.joint).type == PHY_REVOLUTE;
    float value;
    const drive_goal goal = drives_goal(loaded, axis, &value);
    const phy_range range = range_of(loaded->world, axis, goal, turns);
    if (ImGui::SliderFloat("##target", &value, range.lower, range.upper, formats[turns][goal],
                           ImGuiSliderFlags_NoRoundToFormat)) {
        session_pursue(state, axis, goal, value);
    }
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    if (ImGui::ArrowButton("gains", ImGuiDir_Down)) {
        ImGui::OpenPopup("drive");
    }
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::Text("%s%s", drives_joint_name(loaded, axis.joint), drives_suffix(axis.dof));
    if (ImGui::BeginPopup("drive")) {
        ImGui::AlignTextToFramePadding();
        ImGui::Text("%s%s", drives_joint_name(loaded, axis.joint), drives_suffix(axis.dof));
        for (const drive_goal other : {GOAL_POSITION, GOAL_SPEED, GOAL_EFFORT}) {
            ImGui::SameLine();
            if (ImGui::RadioButton(goals[other], other == goal)) {
                session_pursue(state, axis, other,
                               other == GOAL_POSITION ? phy_joint_position(loaded->world, axis.joint, axis.dof) : 0);
            }
        }
        draw_gains(state, axis);
        ImGui::EndPopup();
    }
}

void draw_actuator(session *state, size_t index) {
    const stage *loaded = &state->panes[0].loaded;
    const phy_range range = loaded->robot->actuators[index].control_range;
    float value = loaded->controls[index];
    if (ImGui::SliderFloat("##control", &value, isfinite(range.lower) ? range.lower : -1,
                           isfinite(range.upper) ? range.upper : 1, "%.2f")) {
        session_set_control(state, index, value);
    }
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::TextUnformatted(drives_actuator_name(loaded, index));
}

/* Lays out only the rows that are in sight. */
template <typename Draw>
void draw_rows(const char *title, size_t count, Draw draw) {
    if (count == 0 || !section(title)) {
        return;
    }
    ImGuiListClipper rows;
    rows.Begin(static_cast<int>(count), ImGui::GetFrameHeightWithSpacing());
    ImGui::PushID(title);
    while (rows.Step()) {
        for (int i = rows.DisplayStart; i < rows.DisplayEnd; i++) {
            ImGui::PushID(i);
            draw(static_cast<size_t>(i));
            ImGui::PopID();
        }
    }
    ImGui::PopID();
}

void draw_layers(session *state) {
    ImGui::CheckboxFlags("joints", &state->layers, PHY_DRAW_JOINTS | PHY_DRAW_LIMITS);
    ImGui::SameLine();
    ImGui::CheckboxFlags("contacts", &state->layers, PHY_DRAW_CONTACTS);
    ImGui::SameLine();
    ImGui::CheckboxFlags("bounds", &state->layers, PHY_DRAW_BOUNDS);
    ImGui::Checkbox("see through walls", &state->see_through_walls);
}

void draw_controls(session *state, ImVec2 size) {
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(size);
    ImGui::Begin("controls", nullptr, fixed | ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PushItemWidth(-ems(label_width));
    draw_playback(state);
    if (section("Backends")) {
        draw_backends(state);
    }
    if (section("World")) {
        draw_world(state);
    }
    if (section("Show")) {
        draw_layers(state);
    }
    if (ImGui::CollapsingHeader("Keys")) {
        for (const auto &key : keys) {
            ImGui::TextColored(accent, "%s", key[0]);
            ImGui::SameLine(ems(7));
            ImGui::TextUnformatted(key[1]);
        }
    }
    const stage *loaded = &state->panes[0].loaded;
    draw_rows("Actuators", loaded->robot ? loaded->robot->actuator_count : 0,
              [&](size_t i) { draw_actuator(state, i); });
    size_t count;
    coordinate *axes = drives_list(loaded, &count);
    draw_rows("Drives", count, [&](size_t i) { draw_drive(state, axes[i]); });
    std::free(axes);
    ImGui::PopItemWidth();
    ImGui::End();
}

} // namespace

bool panels_create(GLFWwindow *window) {
    IMGUI_CHECKVERSION();
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGuiStyle &style = ImGui::GetStyle();
    style.FontSizeBase = 15;
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = 3;
    style.Colors[ImGuiCol_WindowBg] = backing;
    style.Colors[ImGuiCol_TextDisabled] = {0.72f, 0.77f, 0.83f, 1};
    style.FontScaleDpi = ImGui_ImplGlfw_GetContentScaleForWindow(window);
    style.ScaleAllSizes(style.FontScaleDpi);
    if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
        ImGui_ImplGlfw_Shutdown();
        ImGui::DestroyContext();
        command_fail(CODE_DISPLAY, "Dear ImGui cannot draw with this OpenGL driver");
        return false;
    }
    return true;
}

void panels_destroy(void) {
    if (ImGui::GetCurrentContext()) {
        ImGui_ImplOpenGL3_Shutdown();
        ImGui_ImplGlfw_Shutdown();
        ImGui::DestroyContext();
    }
}

void panels_update(session *state, const viewport *picture) {
    ImGuiIO &io = ImGui::GetIO();
    /* Outside the menu, the arrows and Enter are the player's. */
    io.ConfigFlags = state->show_menu ? ImGuiConfigFlags_NavEnableKeyboard : ImGuiConfigFlags_None;
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    if (picture) {
        io.DisplaySize = {static_cast<float>(picture->width), static_cast<float>(picture->height)};
        io.DisplayFramebufferScale = {1, 1};
    }
    ImGui::NewFrame();
    const ImVec2 size = io.DisplaySize;
    const float left = state->show_controls ? fminf(ems(controls_width), size.x / 2) : 0;
    state->covered_share = left / fmaxf(size.x, 1);
    if (state->show_controls) {
        draw_controls(state, {left, size.y});
    }
    for (size_t i = 0; i < state->pane_count; i++) {
        const float edge = left + (size.x - left) * static_cast<float>(i) / static_cast<float>(state->pane_count);
        draw_figures(state, &state->panes[i], static_cast<int>(i), edge);
        if (i > 0) {
            ImGui::GetBackgroundDrawList()->AddLine({edge, 0}, {edge, size.y}, ImGui::GetColorU32(backing), 2);
        }
    }
    const scene_type *scene = state->panes[0].loaded.built_in.type;
    if (state->notice[0]) {
        draw_banner(state->notice, {0.55f, 0.1f, 0.1f, 0.92f}, left, size.y);
    } else if (scene && scene->keys && state->show_controls) {
        draw_banner(scene->keys, backing, left, size.y);
    }
    if (state->show_menu) {
        draw_menu(state);
    }
    ImGui::Render();
}

void panels_draw(void) {
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

bool panels_have_mouse(void) {
    return ImGui::GetIO().WantCaptureMouse;
}

bool panels_have_keyboard(void) {
    return ImGui::GetIO().WantTextInput;
}
