/* The physics command, run as a user runs it. */
#include "files.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define AWKWARD_NAME "=a,\"b\" <c> & \xC3\xA9"

/* A ball that falls from the origin, a wall, and a material that gets a note. */
static void write_scene(void) {
    enter_temporary_folder();
    write_text(
        "MY SCENE.GLTF",
        quoted(format_text(
            "{'asset':{'version':'2.0'},'nodes':[{'name':'=a,\\'b\\' <c> & "
            "\xC3\xA9','extensions':{'KHR_physics_rigid_bodies':"
            "{'motion':{},'collider':{'geometry':{'shape':0}}}}},{'name':'wall','translation':[5,-2,0],'extensions':"
            "{'KHR_physics_rigid_bodies':{'collider':{'geometry':{'shape':0}}}}}],'extensions':{'KHR_implicit_shapes':"
            "{'shapes':[{'type':'sphere'}]},'KHR_physics_rigid_bodies':{'physicsMaterials':[{'staticFriction':1}]}}"
            "}")));
}

static const char *backend(void) {
    return phy_backend_name(subject().backend);
}

/* Returns the exit code. What it prints goes to the files "out" and "err". */
static int physics(const char *arguments) {
    const int status = system(format_text("'%s' >out 2>err %s", PHYSICS_COMMAND, arguments));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static bool has(const char *file, const char *text) {
    return strstr(read_text(file), text) != NULL;
}

static void release_json(void *json) {
    json_decref(json);
}

static const json_t *run_to_json(const char *arguments) {
    expect_equal(physics(format_text("run %s --backend %s --json", arguments, backend())), 0);
    expect_text(read_text("err"), "");
    json_t *result = json_load_file("out", 0, NULL);
    expect(result != NULL);
    return release_later(release_json, result);
}

static const char *text_in(const json_t *members, const char *key) {
    const char *text = json_string_value(json_object_get(members, key));
    expect(text != NULL);
    return text;
}

static double y_in(const json_t *result, size_t body, const char *key) {
    return json_number_value(
        json_array_get(json_object_get(json_array_get(json_object_get(result, "bodies"), body), key), 1));
}

static void run_prints_the_final_state_as_json(void) {
    write_scene();
    const json_t *result = run_to_json("'MY SCENE.GLTF' --seconds 0.5");
    const json_t *bodies = json_object_get(result, "bodies");
    expect_text(text_in(result, "backend"), backend());
    expect_near(json_number_value(json_object_get(result, "time")), 0.5, 1e-9);
    expect_text(text_in(json_array_get(bodies, 0), "name"), AWKWARD_NAME);
    expect_text(text_in(json_array_get(bodies, 0), "type"), "dynamic");
    expect_text(text_in(json_array_get(bodies, 1), "type"), "static");
    expect_equal(json_array_size(json_object_get(json_array_get(bodies, 0), "rotation")), 4);
    expect_near(y_in(result, 0, "linear_velocity"), -GRAVITY * 0.5, 0.01);
    expect_equal(json_array_size(json_object_get(result, "warnings")), 1);
}

static void a_floor_goes_under_the_lowest_body(void) {
    write_scene();
    expect_near(y_in(run_to_json("'MY SCENE.GLTF' --floor --seconds 2"), 0, "position"), -2, 0.005);
}

static void a_saved_world_goes_on_as_if_it_had_not_stopped(void) {
    static const char *const scenes[] = {"'MY SCENE.GLTF' --floor", "pyramid"};
    const char *scene = scenes[CHOOSE("file", "built-in")];
    write_scene();
    const char *whole = text_in(run_to_json(format_text("%s --seconds 0.2", scene)), "checksum");
    run_to_json(format_text("%s --seconds 0.1 --save half", scene));
    expect_text(text_in(run_to_json("half --seconds 0.1 --save half"), "checksum"), whole);
}

static void the_step_gravity_and_sleep_can_be_set_even_for_a_saved_world(void) {
    write_scene();
    run_to_json("'MY SCENE.GLTF' --seconds 0 --save start");
    const char *scene = CHOOSE("file", "saved") ? "start" : "'MY SCENE.GLTF'";
    const json_t *result = run_to_json(format_text("%s --step 0.03 --seconds 0.1 --gravity 0,2,0", scene));
    expect_near(json_number_value(json_object_get(result, "time")), 0.09, 1e-9);
    expect_near(y_in(result, 0, "linear_velocity"), 0.18, 1e-4);
    /* So weak a pull leaves it slow enough to sleep. */
    expect_near(y_in(run_to_json(format_text("%s --gravity 0.001 --seconds 2", scene)), 0, "linear_velocity"), 0, 0);
    expect_near(
        y_in(run_to_json(format_text("%s --gravity 0.001 --seconds 2 --sleep off", scene)), 0, "linear_velocity"),
        -0.002, 1e-5);
}

static void a_robots_joint_goes_to_its_target_or_at_its_speed_within_its_rating(void) {
    enter_temporary_folder();
    write_text("lift.urdf",
               "<robot name='r'><link name='world'/><link name='cab'><inertial><mass value='2'/>"
               "<inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial></link>"
               "<joint name='a=b' type='prismatic'><parent link='world'/><child link='cab'/><axis xyz='0 0 1'/>"
               "<limit lower='-9' upper='9' effort='60' velocity='100'/></joint></robot>");
    expect_near(y_in(run_to_json("lift.urdf --target a=b=0.3 --seconds 2"), 1, "position"), 0.3, 0.002);
    expect_near(y_in(run_to_json("lift.urdf --speed a=b=-0.5 --seconds 1"), 1, "linear_velocity"), -0.5, 0.02);
    /* 60 N against a weight of 80 N. */
    expect_near(y_in(run_to_json("lift.urdf --target a=b=1 --gravity 40 --seconds 0.2"), 1, "linear_velocity"), -2,
                0.1);
    expect(physics("run lift.urdf --target cab=1") == 2 && has("err", "the scene has a=b"));
}

static void a_target_wins_over_a_scenes_script(void) {
    enter_temporary_folder();
    const json_t *result = run_to_json("gears --speed rack=0 --speed gear=0 --seconds 0.5");
    const json_t *spin = json_object_get(json_array_get(json_object_get(result, "bodies"), 1), "angular_velocity");
    expect_near(json_number_value(json_array_get(spin, 2)), 0, 1e-3);
}

static void an_mjcf_model_takes_a_keyframe_and_controls(void) {
    enter_temporary_folder();
    write_text("lift.xml", "<mujoco><option gravity='0 0 0'/><worldbody><body><joint name='j' type='slide'/>"
                           "<geom size='1' mass='2'/></body></worldbody><actuator><motor name='m' joint='j' gear='4'/>"
                           "</actuator><keyframe><key name='up' qpos='3' ctrl='1'/></keyframe></mujoco>");
    if (!phy_backend_load("mujoco")) {
        expect_equal(physics("run lift.xml"), 3);
        return;
    }
    const json_t *result = run_to_json("lift.xml --keyframe up --seconds 0.1");
    const size_t cab = json_array_size(json_object_get(result, "bodies")) - 1;
    expect_near(y_in(result, cab, "position"), 3.01, 0.005);
    expect_near(y_in(result, cab, "linear_velocity"), 0.2, 1e-3);
    expect_near(y_in(run_to_json("lift.xml --keyframe up --control m=-3 --seconds 0.1"), cab, "linear_velocity"), -0.6,
                1e-3);
    write_text("cord.xml",
               "<mujoco><worldbody><body><joint name='j' type='slide'/><geom size='0.1'/></body></worldbody>"
               "<tendon><fixed name='cord' damping='1'><joint joint='j' coef='2'/></fixed></tendon></mujoco>");
    if (phy_backend_capabilities(subject().backend, NULL).joints & 1u << PHY_TENDON) {
        expect_near(y_in(run_to_json("cord.xml --target cord=1 --seconds 1"), cab, "position"), 0.5, 0.005);
    }
    expect(physics("run lift.xml --keyframe down") == 3 && has("err", "up"));

    write_text("jet.xml", "<mujoco><worldbody><body><freejoint/><geom size='1' mass='2'/><site name='s'/></body>"
                          "</worldbody><actuator><motor name='m' site='s' gear='0 0 1'/></actuator></mujoco>");
    result = run_to_json("jet.xml --strict --control m=4 --gravity 0 --seconds 0.1");
    expect_near(y_in(result, 0, "linear_velocity"), 0.2, 1e-3);
    expect(physics("run jet.xml --seconds 0 --save jet") == 0 && has("err", "left out of what is written"));
}

static void a_saved_car_goes_on_driving(void) {
    enter_temporary_folder();
    run_to_json("rally --seconds 0.1 --save car");
    const json_t *whole = run_to_json("rally --seconds 0.6"), *resumed = run_to_json("car --seconds 0.5");
    for (size_t i = 0; i < json_array_size(json_object_get(whole, "bodies")); i++) {
        expect_near(y_in(resumed, i, "position"), y_in(whole, i, "position"), 0.02);
    }
}

static void csv_has_a_row_for_each_body_and_step_and_keeps_names_as_text(void) {
    write_scene();
    run_to_json("'MY SCENE.GLTF' --seconds 0.1 --csv rows.csv");
    size_t rows = 0;
    for (const char *line = read_text("rows.csv"); (line = strchr(line, '\n')) != NULL; line++) {
        rows++;
    }
    expect_equal(rows, 1 + 2 * (1 + 6));
    expect(has("rows.csv", "\n0.1,0,\"'=a,\"\"b\"\" <c> & \xC3\xA9\",dynamic,"));
}

static void compare_finds_no_gap_between_a_backend_and_itself_and_plots_names_as_text(void) {
    write_scene();
    expect_equal(physics(format_text("compare 'MY SCENE.GLTF' --backend %s --backend %s --seconds 6 --plot p.svg",
                                     backend(), backend())),
                 0);
    expect(has("out", "0 of 2 bodies part ways") && has("out", "largest gap is 0.000000 m"));
    expect(has("p.svg", "&#60;c&#62; &#38; \xC3\xA9") && has("p.svg", "</svg>") && !has("p.svg", "nan"));
}

static void a_name_cannot_send_escape_codes_to_the_terminal(void) {
    static const char *const commands[] = {"run codes.gltf --seconds 0", "run codes.gltf --target none=1"};
    enter_temporary_folder();
    write_text(
        "codes.gltf",
        quoted(format_text("{'asset':{'version':'2.0'},'nodes':[{'extensions':{'KHR_physics_rigid_bodies':{'joint':"
                           "{'connectedNode':1,'joint':0}}}},{'name':'a\\u001b[1m\\u009b2J\\u007f\\n\\uffff\xC3\xA9',"
                           "'extensions':{'KHR_physics_rigid_bodies':{'motion':{'mass':1}}}}],"
                           "'extensions':{'KHR_physics_rigid_bodies':{'physicsJoints':[{'limits':"
                           "[{'linearAxes':[0,1,2],'min':0,'max':0}]}]}}}")));
    for (size_t i = 0; i < COUNT(commands); i++) {
        physics(format_text("%s 2>&1", commands[i]));
        expect(has("out", "a?[1m?\?2J? ?\?\?\xC3\xA9"));
    }
    expect(physics("run codes.gltf --seconds 0 --json") == 0 && has("out", "a\\u001B[1m\\u009B2J"));
    expect(physics("run '\x1B\x9B\xC3'") == 3 && has("err", "physics: ?\?\?: "));
}

static void each_kind_of_failure_has_its_exit_code_and_keeps_old_files(void) {
    static const struct {
        const char *arguments;
        int code;
        const char *message;
    } failures[] = {{"", 2, "Usage"},
                    {"fly", 2, "unknown command"},
                    {"run", 2, "name a scene"},
                    {"run pile --seconds 1,5", 2, "--seconds takes a number"},
                    {"run pile --hollow 0", 2, "from 0.005 to 0.5"},
                    {"run pile --seconds", 2, "needs a value"},
                    {"run pile --fast", 2, "unknown option --fast"},
                    {"run pile --base fixed", 2, "is for URDF"},
                    {"run pile --keyframe up", 2, "is for MJCF"},
                    {"run pile --step 0", 2, "from 1e-06 to 1"},
                    {"run pile --sleep maybe", 2, "on or off"},
                    {"run pulley --gravity 1,2", 2, "takes X,Y,Z"},
                    {"run pulley --gravity 1,2,3,", 2, "takes X,Y,Z"},
                    {"run pulley --target light", 2, "a name and a number"},
                    {"run pulley --target light=1e30", 2, "--target light=1e30: "},
                    {"run pulley --control light=1", 2, "the scene has none"},
                    {"run 'MY SCENE.GLTF' --save './MY SCENE.GLTF'", 2, "is the scene itself"},
                    {"run old --csv old", 2, "is the scene itself"},
                    {"compare old --plot old", 2, "is the scene itself"},
                    {"run nothing.glb", 3, "nothing.glb: No such file"},
                    {"run old", 3, "read as a snapshot"},
                    {"run 'MY SCENE.GLTF' --strict", 3, "static friction"},
                    {"run pile --backend nothing", 4, "nothing"},
                    {"run 'MY SCENE.GLTF' --csv old --save no/folder", 5, "cannot write no/folder"}};
    write_scene();
    write_text("old", "kept");
    for (size_t i = 0; i < COUNT(failures); i++) {
        expect_equal(physics(failures[i].arguments), failures[i].code);
        expect(has("err", failures[i].message));
        expect_text(read_text("out"), "");
    }
    expect_text(read_text("old"), "kept");
}

static void export_writes_mjcf_or_keeps_the_old_file(void) {
    write_scene();
    write_text("old.xml", "kept");
    expect_equal(system("ln -s old.xml link.xml"), 0);
    if (!PHYSICS_EXPORTS) { /* the build has no MuJoCo to write it */
        expect(physics("export gears link.xml") != 0);
        expect_text(read_text("old.xml"), "kept");
        return;
    }
    expect(physics("export gears") == 2 && has("err", "the file to write"));
    expect(physics("export old.xml link.xml") == 2 && has("err", "is the scene itself"));
    expect(physics("export nothing.glb old.xml") == 3);
    expect(physics("export drum old.xml --strict") == 3 && has("err", "left out: the velocity of a kinematic body"));
    /* The disk takes only the first kilobyte. */
    const int status =
        system(format_text("trap '' XFSZ; ulimit -f 2; '%s' export gears link.xml 2>err", PHYSICS_COMMAND));
    expect(WEXITSTATUS(status) == 5 && has("err", "cannot write link.xml"));
    expect_text(read_text("old.xml"), "kept");
    expect_equal(physics("export 'MY SCENE.GLTF' link.xml"), 0);
    expect(has("old.xml", "<body name=\"=a,&quot;b&quot; &lt;c&gt; &amp; \xC3\xA9\"") && has("old.xml", "</mujoco>"));
}

static void help_version_and_backends_print_to_standard_output(void) {
    enter_temporary_folder();
    expect(physics("--help") == 0 && has("out", "compare") && has("out", "with 15 boxes at its base"));
    expect(physics("run --help") == 0 && has("out", "--seconds S"));
    expect(physics("--version") == 0 && has("out", phy_version()));
    expect(physics("backends") == 0 && has("out", backend()) && has("out", "revolute joints"));
}

static void builtin_is_the_default_and_is_listed_first(void) {
    enter_temporary_folder();
    expect(physics("run gears --seconds 0.1 --json") == 0 && has("out", "\"backend\": \"builtin\""));
    expect(physics("backends") == 0 && has("out", "backend                 builtin"));
}

MAIN(CASE(builtin_is_the_default_and_is_listed_first), CASE(run_prints_the_final_state_as_json),
     CASE(a_floor_goes_under_the_lowest_body), CASE(a_saved_world_goes_on_as_if_it_had_not_stopped),
     CASE(the_step_gravity_and_sleep_can_be_set_even_for_a_saved_world),
     CASE(a_robots_joint_goes_to_its_target_or_at_its_speed_within_its_rating),
     CASE(a_target_wins_over_a_scenes_script), CASE(an_mjcf_model_takes_a_keyframe_and_controls),
     CASE(a_saved_car_goes_on_driving), CASE(csv_has_a_row_for_each_body_and_step_and_keeps_names_as_text),
     CASE(compare_finds_no_gap_between_a_backend_and_itself_and_plots_names_as_text),
     CASE(a_name_cannot_send_escape_codes_to_the_terminal),
     CASE(each_kind_of_failure_has_its_exit_code_and_keeps_old_files), CASE(export_writes_mjcf_or_keeps_the_old_file),
     CASE(help_version_and_backends_print_to_standard_output))
